#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <string_view>

#include "base/document.h"
#include "base/files.h"

// The steps of load_document, for files that hold more than settings.
namespace hearsay::base::yaml {

/// What messages name as the source of a `key=value` override.
constexpr std::string_view kCommandLine = "command line";

/// Returns `source:line`, for messages.
std::string place(std::string_view source, const YAML::Mark& mark);
/// Parses a file's text, which must hold a map or nothing.
YAML::Node parse_file(const std::string& text, std::string_view source);
/// Splits `key=value`, and parses the value.
std::pair<std::string, YAML::Node> parse_override(const std::string& text);

/// Adds the settings in `node` to `out`, under dotted keys that start with `key`. Throws if a key is already set.
void flatten(const YAML::Node& node, const std::string& key, const std::string& origin, std::string_view source,
             Document& out, int depth = 0);
/// Whether `name` stands for something built in, and not for a file in `folder`.
bool is_bare_name(const std::string& name, const Path& folder);
/// Reads a preset, or a file that is named relative to `folder`, and follows its `extends:`.
Document load(const std::string& name, const Path& folder, int depth = 0);

}  // namespace hearsay::base::yaml
