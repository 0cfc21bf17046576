#include "base/document.h"

#include <ranges>

#include "base/built_in.h"
#include "base/error.h"
#include "base/format.h"
#include "base/yaml.h"

namespace hearsay::base::yaml {
namespace {

// These stop files that extend each other in a circle, and YAML aliases that expand without end.
constexpr int kMaxDepth = 16;
constexpr size_t kMaxEntries = 10'000;

/// A hint about tabs and no-break spaces, which editors do not show and the parser's message does not name.
std::string_view invisible_cause(const std::string& text) {
  if (text.contains("\n\t")) return "; indent with spaces, not tabs";
  if (text.contains("\u00a0")) return "; replace its no-break spaces with plain ones";
  return "";
}

YAML::Node parse(const std::string& text, std::string_view source) {
  try {
    return YAML::Load(text);
  } catch (const YAML::Exception& error) {
    throw InputError("{}: not valid YAML: {}{}", place(source, error.mark), error.msg, invisible_cause(text));
  }
}

}  // namespace

std::string place(std::string_view source, const YAML::Mark& mark) {
  return source == kCommandLine ? std::string(source) : base::format("{}:{}", source, mark.line + 1);
}

YAML::Node parse_file(const std::string& text, std::string_view source) {
  const YAML::Node root = parse(text, source);
  if (!root.IsMap() && !root.IsNull()) throw InputError("{}:1: expected lines of the form \"key: value\"", source);
  return root;
}

std::pair<std::string, YAML::Node> parse_override(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) throw InputError("{}: expected key=value, not \"{}\"", kCommandLine, text);
  const std::string value = text.substr(equals + 1);
  // Plain values bypass YAML, so that a path may hold `#` or `: `.
  const bool is_structured = value.starts_with('[') || value.starts_with('{');
  return {text.substr(0, equals), is_structured ? parse(value, kCommandLine) : YAML::Node(value)};
}

void flatten(const YAML::Node& node, const std::string& key, const std::string& origin, std::string_view source,
             Document& out, int depth) {
  if (depth > kMaxDepth || out.size() > kMaxEntries) throw InputError("{}: too deeply nested, or too large", origin);
  if (node.IsMap() && node.size() > 0) {
    for (const auto& child : node) {
      flatten(child.second, (key.empty() ? "" : key + ".") + child.first.Scalar(), place(source, child.first.Mark()),
              source, out, depth + 1);
    }
    return;
  }
  Entry entry{.is_list = node.IsSequence(), .origin = origin};
  if (!entry.is_list) entry.items.push_back(node.IsScalar() ? node.Scalar() : "");
  for (size_t i = 0; entry.is_list && i < node.size(); ++i) {
    if (!node[i].IsScalar()) throw InputError("{}: the list \"{}\" may hold only plain values", origin, key);
    entry.items.push_back(node[i].Scalar());
  }
  if (const auto [first, added] = out.emplace(key, entry); !added) {
    throw InputError("{}: \"{}\" is already set at {}", origin, key, first->second.origin);
  }
}

bool is_bare_name(const std::string& name, const Path& folder) {
  std::error_code absent;
  return name.find_first_of("/.") == std::string::npos && !std::filesystem::is_regular_file(folder / name, absent);
}

Document load(const std::string& name, const Path& folder, int depth) {
  const auto known = presets();
  const Path path = folder / name;
  const bool is_bare = is_bare_name(name, folder);
  if (is_bare && !known.contains(name)) {
    throw InputError("{}: is neither a file nor a preset; the presets are {}", name,
                     join(known | std::views::keys, ", "));
  }
  const std::string source = is_bare ? "preset " + name : path.string();
  const YAML::Node root = parse_file(is_bare ? known.at(name) : read_file(path), source);

  Document document;
  if (root.size() > 0) flatten(root, "", source, source, document);
  if (const auto extends = document.extract("extends")) {
    const Entry& entry = extends.mapped();
    if (entry.is_list || entry.items[0].empty()) throw InputError("{}: extends takes one file or preset", entry.origin);
    if (depth > kMaxDepth) throw InputError("{}: these files extend each other in a circle", entry.origin);
    // A preset extends presets only, whatever files lie in the current folder.
    document.merge(load(entry.items[0], is_bare ? Path("/dev/null") : path.parent_path(), depth + 1));
  }
  return document;
}

}  // namespace hearsay::base::yaml

namespace hearsay::base {

Document load_document(const std::string& config, const std::vector<std::string>& overrides) {
  Document document = yaml::load(config, "");
  for (const std::string& text : overrides) {
    const auto [key, value] = yaml::parse_override(text);
    Document given;
    yaml::flatten(value, key, std::string(yaml::kCommandLine), yaml::kCommandLine, given);
    given.merge(document);
    document = std::move(given);
  }
  return document;
}

std::string to_yaml(const Document& document) {
  YAML::Node root(YAML::NodeType::Map);
  for (const bool nested : {false, true}) {
    for (const auto& [key, entry] : document) {
      const size_t dot = key.find('.');
      if (nested != (dot != std::string::npos)) continue;
      YAML::Node value = entry.is_list ? YAML::Node(entry.items) : YAML::Node(entry.items[0]);
      value.SetStyle(YAML::EmitterStyle::Flow);
      (nested ? root[key.substr(0, dot)][key.substr(dot + 1)] : root[key]) = value;
    }
  }
  return YAML::Dump(root) + "\n";
}

}  // namespace hearsay::base
