#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sweep/settings.h"

namespace hearsay::sweep {

/// The key of the axis whose values are configs.
inline const std::string kBase = "base";

/// One value of one key.
struct Choice {
  std::string key;
  /// As it was written.
  std::string label;
  base::Document settings;
};

/// A choice from each axis of a part of a grid.
using Point = std::vector<std::shared_ptr<const Choice>>;

/// `key=value key=value`.
std::string describe(const Point& point);

struct Distribution {
  double low;
  double high;
  bool is_logarithmic;
  bool is_whole;
};

/// The values that a key takes: a list, or a distribution.
struct Axis {
  std::string key;
  std::string origin;
  std::vector<std::shared_ptr<const Choice>> choices;
  std::optional<Distribution> distribution;
};

/// A grid file with its overrides.
struct Grid {
  /// The file, or the name of a built-in grid.
  std::string name;
  std::string out;
  Settings settings;
  /// The settings that all trials share. They override those of `base`.
  base::Document fixed;
  /// Each part is the Cartesian product of its axes, and the grid is the union of its parts.
  std::vector<std::vector<Axis>> parts;

  static Grid load(const std::string& name, const std::vector<std::string>& overrides);

  /// Every point of the grid, or a sample under `sweep.samples`.
  std::vector<Point> points() const;
  base::Document document(const Point& point) const;
};

}  // namespace hearsay::sweep
