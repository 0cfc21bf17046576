#pragma once

#include <string>
#include <utility>
#include <vector>

namespace hearsay::report {

/// The range that one direction of a plot shows, and its ticks.
struct Axis {
  // These two cover all the finite values, and put ticks at round numbers.
  static Axis linear(std::vector<double> values);
  static Axis logarithmic(std::vector<double> values);
  /// Category i is at i.
  static Axis of_categories(const std::vector<std::string>& names);

  /// Where a value lies on the axis, from 0 at the low end to 1 at the high end.
  double share(double value) const;

  double low = 0;
  double high = 1;
  bool is_logarithmic = false;
  std::vector<std::pair<double, std::string>> ticks;
};

}  // namespace hearsay::report
