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

/// The scores of each resample; none if there are not two units. Equal counts of units give the same draws, so the
/// results of two calls are paired.
std::vector<Scores> resample(const Scorer& scorer, const Units& units);

/// One figure from each resample.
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
  /// Two-sided, against no difference.
  double p;
};

/// Over runs. The deviation is a sample's, and so NaN for one.
struct Spread {
  static Spread of(std::span<const double> values);

  double mean;
  double deviation;
};

}  // namespace hearsay::metrics
