#include "sweep/grid.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/built_in.h"
#include "base/error.h"
#include "base/format.h"
#include "base/text.h"
#include "base/yaml.h"

namespace hearsay::sweep {
namespace {

namespace yaml = base::yaml;
using Axes = std::vector<Axis>;

const std::vector<std::string> kDistributions{"uniform", "log_uniform", "int_uniform", "int_log_uniform"};
// A YAML alias can contain itself, which would make keys grow without end.
constexpr size_t kLongestKey = 100;

std::string label_of(const YAML::Node& value) {
  if (value.IsScalar()) return value.Scalar();
  if (value.IsNull()) return "none";
  YAML::Emitter flow;
  YAML::Node copy = YAML::Clone(value);
  copy.SetStyle(YAML::EmitterStyle::Flow);
  return (flow << copy).c_str();
}

Distribution read_distribution(const std::string& name, const YAML::Node& ends, const Axis& axis) {
  const auto end = [&](int i) {
    const bool is_pair = ends.IsSequence() && ends.size() == 2;
    return (is_pair ? base::parse_number<double>(ends[i].Scalar()) : std::nullopt).value_or(NAN);
  };
  const Distribution read{end(0), end(1), name.find("log_") != std::string::npos, name.starts_with("int_")};
  const auto is_sound = [&](double value) {
    return std::isfinite(value) && (!read.is_logarithmic || value > 0) &&
           (!read.is_whole || value == std::floor(value));
  };
  if (is_sound(read.low) && is_sound(read.high) && read.low <= read.high) return read;
  throw InputError("{}: {}: {} takes [low, high], two {}numbers{} in that order", axis.origin, axis.key, name,
                   read.is_whole ? "whole " : "", read.is_logarithmic ? " above 0" : "");
}

/// What a grid file says, or one override.
struct Source {
  std::string name;
  /// What the files that it names are relative to.
  base::Path folder;
  base::Document fixed;
  std::vector<Axes> parts;
  /// Axes that are added to every part.
  Axes axes;

  void read(const std::string& key, const YAML::Node& node, const std::string& origin) {
    if (key == kBase) return read_axes(key, node, origin, axes);
    if (key.starts_with("grid.")) return read_axes(key.substr(key.find('.') + 1), node, origin, axes);
    if (key != "grid") return yaml::flatten(node, key, origin, name, fixed);
    if (!parts.empty()) throw InputError("{}: \"grid\" is already set", origin);
    for (size_t i = 0; i < (node.IsSequence() ? node.size() : 1); ++i) {
      const YAML::Node part = node.IsSequence() ? node[i] : node;
      if (!part.IsMap()) throw InputError("{}: grid takes lines of the form \"key: [value, value]\"", origin);
      read_axes("", part, origin, parts.emplace_back());
    }
  }

  void read_axes(const std::string& key, const YAML::Node& node, const std::string& origin, Axes& into) const {
    if (key.size() > kLongestKey) throw InputError("{}: too deeply nested", origin);
    if (key == "out" || key.starts_with("sweep.")) throw InputError("{}: {} cannot vary in a grid", origin, key);
    Axis axis{key, origin};
    if (!node.IsMap()) {
      for (size_t i = 0; i < (node.IsSequence() ? node.size() : 1); ++i) {
        axis.choices.push_back(read_choice(axis, node.IsSequence() ? node[i] : node));
      }
      if (axis.choices.empty() || node.IsNull()) throw InputError("{}: {}: has no values", origin, key);
    } else if (node.size() == 1 && std::ranges::count(kDistributions, node.begin()->first.Scalar()) > 0) {
      axis.distribution = read_distribution(node.begin()->first.Scalar(), node.begin()->second, axis);
    } else {
      for (const auto& child : node) {
        const std::string& word = child.first.Scalar();
        if (word.ends_with("uniform")) {
          throw InputError("{}: {}: expected one of {}", origin, key, base::join(kDistributions, ", "));
        }
        read_axes(key.empty() ? word : base::format("{}.{}", key, word), child.second,
                  yaml::place(name, child.first.Mark()), into);
      }
      if (node.size() == 0 && !key.empty()) throw InputError("{}: {}: has no values", origin, key);
      return;
    }
    if (const auto first = std::ranges::find(into, key, &Axis::key); first != into.end()) {
      throw InputError("{}: \"{}\" is already set at {}", origin, key, first->origin);
    }
    into.push_back(std::move(axis));
  }

  std::shared_ptr<const Choice> read_choice(const Axis& axis, const YAML::Node& value) const {
    Choice choice{axis.key};
    if (axis.key != kBase) {
      yaml::flatten(value, axis.key, axis.origin, name, choice.settings);
    } else if (value.IsScalar()) {
      choice.settings = yaml::load(value.Scalar(), folder);
    } else {
      throw InputError("{}: base takes a file or a preset, or a list of them", axis.origin);
    }
    choice.label = label_of(value);
    return std::make_shared<const Choice>(std::move(choice));
  }
};

Source read_grid_file(const std::string& name) {
  const auto known = base::grids();
  const bool is_bare = yaml::is_bare_name(name, "");
  if (is_bare && !known.contains(name)) {
    throw InputError("{}: is neither a file nor a built-in grid; those are {}", name,
                     base::join(known | std::views::keys, ", "));
  }
  // A built-in grid names presets only, whatever files lie in the current folder.
  Source source{is_bare ? "grid " + name : name, is_bare ? "/dev/null" : base::Path(name).parent_path()};
  for (const auto& entry : yaml::parse_file(is_bare ? known.at(name) : base::read_file(name), source.name)) {
    source.read(entry.first.Scalar(), entry.second, yaml::place(source.name, entry.first.Mark()));
  }
  return source;
}

void apply(Source given, Grid& grid) {
  if (!given.parts.empty()) throw InputError("{}: give one key at a time, as in grid.seed=[0,1,2]", given.name);
  for (Axes& part : grid.parts) {
    std::erase_if(part, [&](const Axis& axis) { return given.fixed.contains(axis.key); });
    for (const Axis& axis : given.axes) {
      const auto old = std::ranges::find(part, axis.key, &Axis::key);
      (old != part.end() ? *old : part.emplace_back()) = axis;
    }
  }
  given.fixed.merge(grid.fixed);
  grid.fixed = std::move(given.fixed);
}

}  // namespace

Grid Grid::load(const std::string& name, const std::vector<std::string>& overrides) {
  Source file = read_grid_file(name);
  Grid grid{.name = name, .fixed = file.fixed, .parts = file.parts};
  if (grid.parts.empty()) grid.parts.emplace_back();
  for (Axes& part : grid.parts) {
    for (const Axis& axis : file.axes | std::views::reverse) {
      if (std::ranges::count(part, axis.key, &Axis::key) == 0) part.insert(part.begin(), axis);
    }
  }
  for (const std::string& text : overrides) {
    Source given{std::string(yaml::kCommandLine)};
    const auto [key, value] = yaml::parse_override(text);
    given.read(key, value, given.name);
    apply(std::move(given), grid);
  }
  const auto varies = [](const Axis& axis) { return axis.key != kBase || axis.choices.size() > 1; };
  if (file.parts.empty() && std::ranges::none_of(grid.parts[0], varies)) {
    throw InputError("{}: has no \"grid:\" with the values to try", name);
  }

  base::Document own;
  for (const auto& entry : grid.fixed) {
    if (entry.first == "sweep" || entry.first.starts_with("sweep.")) own.insert(entry);
  }
  std::erase_if(grid.fixed, [&](const auto& entry) { return own.contains(entry.first); });
  grid.settings = Settings::from(own);
  base::Schema schema;
  schema.add_path("out", grid.out, "");
  if (const auto out = grid.fixed.extract("out")) schema.read({{out.key(), out.mapped()}});
  if (grid.out.empty()) grid.out = std::filesystem::absolute("runs" / base::Path(name).stem());
  return grid;
}

base::Document Grid::document(const Point& point) const {
  base::Document merged;
  for (const auto& choice : point) {
    if (choice->key != kBase) merged.insert(choice->settings.begin(), choice->settings.end());
  }
  merged.insert(fixed.begin(), fixed.end());
  for (const auto& choice : point) merged.insert(choice->settings.begin(), choice->settings.end());
  return merged;
}

}  // namespace hearsay::sweep
