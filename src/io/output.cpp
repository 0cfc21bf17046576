#include "io/output.h"

#include <algorithm>
#include <fstream>

#include "base/error.h"
#include "base/text.h"

namespace hearsay::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSignature = "Written by Hearsay; checksum ";

bool is_within(const base::Path& path, const base::Path& folder) {
  std::error_code absent;
  const base::Path inner = fs::weakly_canonical(path, absent);
  const base::Path outer = fs::canonical(folder, absent);
  return !absent && std::ranges::mismatch(outer, inner).in1 == outer.end();
}

/// The text before the last line, and that line.
std::pair<std::string_view, std::string_view> cut_last_line(std::string_view text) {
  const size_t begin = text.size() < 2 ? 0 : text.rfind('\n', text.size() - 2) + 1;
  return {text.substr(0, begin), text.substr(begin)};
}

}  // namespace

void OutputGuard::protect_inputs(const base::Path& output, bool is_own) const {
  for (const base::Path& input : inputs_) {
    std::error_code absent;
    // Inside a folder of inputs, only an earlier output of this command may be replaced.
    if (fs::equivalent(input, output, absent) || is_within(input, output) || (!is_own && is_within(output, input)))
      throw InputError("{}: is an input of this command, and would be overwritten; choose another name",
                       output.string());
  }
}

void OutputGuard::require_replaceable(const base::Path& output,
                                      const std::function<bool(const base::Path&)>& is_own) const {
  std::error_code absent;
  if (!fs::exists(output, absent)) return;
  if (!fs::is_regular_file(output))
    throw InputError("{}: is {}; expected the name of a file", output.string(),
                     fs::is_directory(output) ? "a folder" : "not a plain file");
  const bool is_replaceable = fs::is_empty(output) || is_own(output);
  protect_inputs(output, is_replaceable);
  if (is_replaceable || force_) return;
  throw InputError(
      "{}: would be overwritten, and is not as `hearsay {}` wrote it. Choose another name, or pass --force to replace "
      "it",
      output.string(), command_);
}

void OutputGuard::require_unused(const base::Path& entry) const {
  if (!fs::exists(entry)) return;
  protect_inputs(entry, false);
  if (force_) return;
  throw InputError("{}: is not a {}'s folder, and its {} would be overwritten. Choose another out=, or pass --force",
                   entry.parent_path().string(), command_ == "sweep" ? "sweep" : "run", entry.filename().string());
}

std::string sign(const base::Path& name, std::string text) {
  if (!text.ends_with('\n')) text += '\n';
  const std::string words = base::format("{}{:016x}", kSignature, base::hash(text));
  const std::string extension = base::lower(name.extension().string());
  return text +
         (extension == ".tex"    ? "% " + words
          : extension == ".yaml" ? "# " + words
                                 : "<!-- " + words + " -->") +
         "\n";
}

bool is_signed(const base::Path& file) {
  const std::string text = base::read_file(file);
  return text == sign(file, std::string(cut_last_line(text).first));
}

bool has_signature(const base::Path& file) { return base::read_file(file).contains(kSignature); }

std::string first_line_of(const base::Path& file) {
  std::string start(1 << 20, '\0');
  std::ifstream in(file, std::ios::binary);
  in.read(start.data(), std::ssize(start));
  start.resize(in.gcount());
  return start.substr(0, start.find('\n'));
}

}  // namespace hearsay::io
