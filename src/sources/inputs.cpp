#include "sources/inputs.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/text.h"
#include "io/stream.h"

namespace hearsay::sources {
namespace {

constexpr size_t kNone = std::string_view::npos;

/// Where the next `:KEY=` or `,KEY=` starts, with one of the `marks` before the key.
size_t find_key(std::string_view text, std::string_view marks, size_t from) {
  for (size_t at = from; (at = text.find_first_of(marks, at)) != kNone; ++at) {
    const auto key =
        std::ranges::find_if_not(text.substr(at + 1), [](unsigned char c) { return std::isalpha(c) != 0 || c == '_'; });
    if (key != text.begin() + at + 1 && key != text.end() && *key == '=') return at;
  }
  return kNone;
}

void set_option(io::PathOptions& options, const std::string& key, std::string_view value) {
  if (key == "encoding") {
    options.encoding = value;
  } else if (key == "sheet") {
    options.sheet = value;
  } else if (key == "table") {
    options.table = base::lower(value);
  } else {
    options.constants.emplace_back(key, value);
  }
}

std::string natural_key(std::string_view path) {
  constexpr size_t kDigits = 20;
  std::string key;
  while (!path.empty()) {
    const size_t digits = std::min(path.find_first_not_of("0123456789"), path.size());
    if (digits > 0) key.append(kDigits - std::min(digits, kDigits), '0');
    key += path.substr(0, std::max<size_t>(digits, 1));
    path.remove_prefix(std::max<size_t>(digits, 1));
  }
  return key;
}

}  // namespace

InputPath parse_path(const std::string& argument, const std::string& encoding) {
  std::error_code absent;
  size_t at = std::filesystem::exists(argument, absent) ? kNone : find_key(argument, ":", 0);
  InputPath input{argument.substr(0, at), {.encoding = encoding}};
  std::set<std::string> keys;
  while (at != kNone) {
    const size_t equals = argument.find('=', at);
    const std::string key = base::lower(argument.substr(at + 1, equals - at - 1));
    at = find_key(argument, ":,", equals);
    const std::string_view value = base::trim(std::string_view(argument).substr(0, at).substr(equals + 1));
    if (value.empty()) throw InputError("{}: {} has no value", argument, key);
    if (!keys.insert(key).second) throw InputError("{}: gives {} twice", argument, key);
    set_option(input.options, key, value);
  }
  if (!input.options.encoding.empty()) io::require_encoding(input.options.encoding);
  return input;
}

std::vector<InputPath> data_paths(const ImportOptions& options) {
  std::vector<InputPath> inputs{parse_path(options.input, options.encoding)};
  for (const std::string& path : options.more_inputs) inputs.push_back(parse_path(path, options.encoding));
  return inputs;
}

std::vector<io::File> list_input(const InputPath& input, io::ReadReport& report, bool streams) {
  std::vector<io::File> files = io::list_files(input.path, report, streams);
  const auto options = std::make_shared<io::PathOptions>(input.options);
  options->is_alone = files.size() == 1;
  for (io::File& file : files) file.set_options(options);
  return files;
}

void sort_naturally(std::vector<io::File>& files) {
  std::multimap<std::string, io::File> sorted;
  for (io::File& file : files) {
    std::string key = natural_key(file.path());
    sorted.emplace(std::move(key), std::move(file));
  }
  files.assign_range(sorted | std::views::values | std::views::as_rvalue);
}

void report_unread(const std::vector<io::File>& files, std::string_view format, io::ReadReport& report) {
  constexpr size_t kMostLines = 8;
  auto unread = files | std::views::filter(std::not_fn(&io::File::was_read));
  std::map<std::string_view, int64_t> uses_of_name;
  std::map<std::string_view, std::set<std::string_view>> folders_named;
  for (const io::File& file : unread) {
    ++uses_of_name[file.name()];
    folders_named[file.name(1)].insert(file.folder());
  }
  std::set<std::string> kinds;
  for (const io::File& file : unread) {
    std::string kind = uses_of_name[file.name()] > 2            ? base::format(" named {}", file.name())
                       : folders_named[file.name(1)].size() > 2 ? base::format(" in {}/", file.name(1))
                                                                : "";
    if (kinds.size() < kMostLines) kinds.insert(kind);
    if (!kinds.contains(kind)) kind.clear();
    report.skip(base::format("files{} that this import of {} does not use", kind, format), file.path());
  }
}

}  // namespace hearsay::sources
