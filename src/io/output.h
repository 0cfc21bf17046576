#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/files.h"

/// The one rule for every output: a command replaces only what it wrote itself, and never one of its inputs.
namespace hearsay::io {

class OutputGuard {
 public:
  /// An input may be a file, a folder, or empty.
  OutputGuard(std::string command, std::vector<base::Path> inputs, bool force)
      : command_(std::move(command)), inputs_(std::move(inputs)), force_(force) {}

  /// Refuses unless `output` is absent, empty, or something that `is_own` recognises. `--force` allows any other file
  /// that is not an input.
  void require_replaceable(const base::Path& output, const std::function<bool(const base::Path&)>& is_own) const;
  /// Refuses, unless forced, to replace an entry of an `out=` folder in which no run or sweep has begun.
  void require_unused(const base::Path& entry) const;

 private:
  void protect_inputs(const base::Path& output, bool is_own) const;

  std::string command_;
  std::vector<base::Path> inputs_;
  bool force_;
};

/// Appends a checksum of the text, as a comment in the syntax of the name's extension: .html, .md, .tex or .yaml.
std::string sign(const base::Path& name, std::string text);
/// Whether Hearsay signed the file, and nobody has changed it since.
bool is_signed(const base::Path& file);
/// Whether the file has a signature, even one that no longer matches.
bool has_signature(const base::Path& file);

/// A CSV file cannot be signed, so Hearsay recognises its own by the first line.
std::string first_line_of(const base::Path& file);

}  // namespace hearsay::io
