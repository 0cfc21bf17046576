#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/table.h"

namespace hearsay::report {

/// A point is drawn only if its x and y are finite.
struct Point {
  /// The whisker is the interval.
  static Point of(double x, const eval::Estimate& y) { return {x, y.value, y.low, y.high}; }
  /// The whisker is one standard deviation each way.
  static Point of(double x, const metrics::Spread& y) {
    return {x, y.mean, y.mean - y.deviation, y.mean + y.deviation};
  }

  double x = 0;
  double y = 0;
  /// The ends of its whisker.
  double low = NAN;
  double high = NAN;
  /// Shown when the pointer is over it.
  std::string label;
};

struct Series {
  std::string name;
  std::vector<Point> points;
  /// A guide is a grey reference for the other series. It is drawn as a dashed line, except in a bar plot.
  bool is_guide = false;
};

struct Plot {
  enum class Kind {
    kLines,
    kPoints,
    /// Horizontal bars, one for each category, which take the colour of their series.
    kBars,
    /// Points on a plane whose axes mean nothing.
    kMap,
  };

  Kind kind = Kind::kLines;
  std::string title;
  std::string x_label;
  std::string y_label;
  /// If there are any, a point's x is the index of its category.
  std::vector<std::string> categories;
  bool log_x = false;
  /// With more than one, the plot has a legend.
  std::vector<Series> series;
  /// Shown under it.
  std::string note;
  /// Writes each point's label beside it.
  bool shows_labels = false;

  /// The SVG needs no style sheet, so it can be saved as a file.
  std::string svg() const;
  /// A row for each point.
  Table data() const;
};

struct Layout {
  std::vector<float> x;
  std::vector<float> y;
};

/// Places rows of `width` numbers on a plane, so that those at a small angle to each other lie together.
/// The repulsion is computed exactly, which is faster than Barnes-Hut up to a few thousand rows.
Layout tsne(std::vector<float> rows, int64_t width);

}  // namespace hearsay::report
