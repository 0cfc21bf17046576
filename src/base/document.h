#pragma once

#include <map>
#include <string>
#include <vector>

namespace hearsay::base {

/// One setting as it was written.
struct Entry {
  /// Holds exactly one item unless `is_list`. An empty value is one empty item.
  std::vector<std::string> items;
  bool is_list = false;
  /// Where it was written: `file:line`, or `command line`.
  std::string origin;
};

/// Settings by dotted key, not yet checked.
using Document = std::map<std::string, Entry>;

/// Reads a YAML file or a preset's bare name, follows its `extends:`, then applies `key=value` overrides.
Document load_document(const std::string& config, const std::vector<std::string>& overrides = {});

/// Nested YAML that load_document reads back as the same entries.
std::string to_yaml(const Document& document);

}  // namespace hearsay::base
