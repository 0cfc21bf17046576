#pragma once

#include <limits>
#include <string>
#include <vector>

#include "report/table.h"

namespace hearsay::report {

constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();

/// One whose x or y is not finite is not drawn.
struct Point {
  double x = 0;
  double y = 0;
  /// The ends of its whisker.
  double low = kAbsent;
  double high = kAbsent;
  /// Shown when the pointer is over it.
  std::string label;
};

struct Series {
  std::string name;
  std::vector<Point> points;
  /// Grey, to read the others against. Except among bars, it is a dashed line.
  bool is_guide = false;
};

struct Plot {
  enum class Kind {
    kLines,
    kPoints,
    /// Horizontal, a row for each category. Series share the rows, and serve to colour them.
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

  /// Needs no style sheet, so it can be saved as a file.
  std::string svg() const;
  /// A row for each point.
  Table data() const;
};

}  // namespace hearsay::report
