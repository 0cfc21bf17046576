#include "metrics/bootstrap.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/random.h"

namespace hearsay::metrics {

Units Units::of(std::span<const int64_t> groups) {
  std::map<int64_t, int32_t> numbers;
  Units units;
  for (const int64_t group : groups) units.of_story.push_back(numbers.emplace(group, numbers.size()).first->second);
  units.count = numbers.size();
  return units;
}

std::vector<Scores> resample(const Scorer& scorer, const Units& units) {
  if (units.count < 2) return {};
  // The seed is fixed, so that the same predictions always get the same intervals.
  base::Random random = base::Random().keyed(units.count);
  std::vector<Scores> resamples;
  std::vector<int32_t> drawn;
  std::vector<int32_t> times(units.of_story.size());
  while (std::ssize(resamples) < kResamples) {
    drawn.assign(units.count, 0);
    for (int32_t i = 0; i < units.count; ++i) ++drawn[random.below(units.count)];
    std::ranges::transform(units.of_story, times.begin(), [&](int32_t unit) { return drawn[unit]; });
    resamples.push_back(scorer.weighted(times));
  }
  return resamples;
}

std::array<double, 2> interval(std::vector<double> figures) {
  std::erase_if(figures, [](double figure) { return std::isnan(figure); });
  if (figures.empty()) return {NAN, NAN};
  const auto low = figures.begin() + std::ssize(figures) / 40;
  const auto high = figures.end() - 1 - std::ssize(figures) / 40;
  std::ranges::nth_element(figures, low);
  const double least = *low;
  std::ranges::nth_element(low, high, figures.end());
  return {least, *high};
}

Gain Gain::of(std::span<const double> figures, std::span<const double> reference) {
  std::vector<double> gains;
  std::ranges::transform(figures, reference, std::back_inserter(gains), std::minus());
  // Means of the same scores in another order differ by rounding, which must not count as a gain.
  const double above = std::ranges::count_if(gains, [](double gain) { return gain >= -1e-12; });
  const double below = std::ranges::count_if(gains, [](double gain) { return gain <= 1e-12; });
  const double defined = std::ranges::count_if(gains, [](double gain) { return !std::isnan(gain); });
  return {metrics::interval(gains),
          defined == 0 ? NAN : std::min(1.0, 2 * (std::min(above, below) + 1) / (defined + 1))};
}

Spread Spread::of(std::span<const double> values) {
  const double count = values.size();
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, count > 1 ? std::sqrt(squares / (count - 1)) : NAN};
}

}  // namespace hearsay::metrics
