#pragma once

#include <functional>

#include "metrics/scorer.h"

namespace hearsay::metrics {

constexpr int64_t kResamples = 1000;

/// What a resample draws: single stories, or whole events.
struct Units {
  /// Stories with the same number in `groups` are one unit.
  static Units of(std::span<const int64_t> groups);

  std::vector<int32_t> of_story;
  int32_t count = 0;
};

/// The scores of each bootstrap resample, or none if there are fewer than two units. The draws depend only on the
/// number of units, so two calls on the same stories are paired.
std::vector<Scores> resample(const Scorer& scorer, const Units& units);

/// One figure from each of some resamples or runs.
template <class Figure>
std::vector<double> figures(const std::vector<Scores>& resamples, Figure figure) {
  std::vector<double> values;
  values.reserve(resamples.size());
  for (const Scores& scores : resamples) values.push_back(std::invoke(figure, scores));
  return values;
}

/// The middle 95% of the figures that are not NaN.
std::array<double, 2> interval(std::vector<double> figures);

/// How far one figure lies above another on the same resamples.
struct Gain {
  static Gain of(std::span<const double> figures, std::span<const double> reference);

  std::array<double, 2> interval;
  /// The two-sided p-value for a gain of 0.
  double p;
};

/// The mean and the sample standard deviation of some runs' scores. What too few runs leave undefined is NaN.
struct Spread {
  static Spread of(std::span<const double> values);

  double mean;
  double deviation;
};

}  // namespace hearsay::metrics
