#include "sweep/effects.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "base/format.h"
#include "base/text.h"

namespace hearsay::sweep {
namespace {

/// A number with more values than this is taken for a continuous one, and cut into ranges.
constexpr size_t kMostLevels = 12;
constexpr size_t kRanges = 5;
constexpr size_t kMostDots = 2000;

/// The scores of the candidates with one value.
struct Level {
  std::string value;
  std::vector<double> scores;

  double number() const { return base::parse_number<double>(value).value_or(NAN); }
  double mean() const { return std::reduce(scores.begin(), scores.end()) / static_cast<double>(scores.size()); }
  report::Point at(double x) const {
    const auto [low, high] = std::ranges::minmax(scores);
    return {x, mean(), low, high, base::format("{}: {} candidates", value, scores.size())};
  }
};

/// In the grid's order.
std::vector<Level> levels_of(size_t key, Metric metric, std::vector<const Standing*> standings) {
  std::ranges::sort(standings, {}, &Standing::candidate);
  std::map<std::string, size_t> places;
  std::vector<Level> levels;
  for (const Standing* standing : standings) {
    const std::string& value = standing->candidate->values[key];
    const auto [place, is_new] = places.try_emplace(value, levels.size());
    if (is_new) levels.push_back({value.empty() ? "not set" : value});
    levels[place->second].scores.push_back(standing->first_validation.mean(metric));
  }
  return levels;
}

/// Plots the candidates themselves, and returns ranges with equally many values each.
std::vector<Level> plot_continuous(const std::vector<Level>& levels, report::Plot& plot) {
  plot.log_x = levels.front().number() > 0 && levels.back().number() > 20 * levels.front().number();
  plot.series = {{"candidates"}, {"mean of a range"}};
  for (size_t i = 0; i < levels.size(); i += 1 + levels.size() / kMostDots) {
    plot.series[0].points.push_back({levels[i].number(), levels[i].mean()});
  }
  std::vector<Level> ranges;
  for (size_t r = 0; r < kRanges; ++r) {
    const auto inside = std::span(levels).first((r + 1) * levels.size() / kRanges).subspan(r * levels.size() / kRanges);
    Level& range = ranges.emplace_back(Level{base::format("{} to {}", inside.front().value, inside.back().value)});
    for (const Level& level : inside) range.scores.insert(range.scores.end(), level.scores.begin(), level.scores.end());
    plot.series[1].points.push_back(range.at(inside[inside.size() / 2].number()));
  }
  return ranges;
}

Effect effect_of(const std::string& key, std::vector<Level> levels, Metric metric) {
  report::Plot plot{.kind = report::Plot::Kind::kPoints, .title = key, .x_label = key, .y_label = title_of(metric)};
  const bool is_number = std::ranges::all_of(levels, [](const Level& level) { return std::isfinite(level.number()); });
  if (is_number) std::ranges::sort(levels, {}, &Level::number);
  if (is_number && levels.size() > kMostLevels) {
    levels = plot_continuous(levels, plot);
  } else {
    plot.series = {{"mean"}};
    for (const Level& level : levels) {
      plot.series[0].points.push_back(level.at(static_cast<double>(plot.categories.size())));
      plot.categories.push_back(level.value);
    }
  }
  auto [worst, best] = std::ranges::minmax_element(levels, {}, &Level::mean);
  const double difference = best->mean() - worst->mean();
  if (metric == Metric::kLoss) std::swap(worst, best);
  return {key, best->value, worst->value, difference, std::move(plot)};
}

}  // namespace

std::vector<Effect> effects(const Outline& outline, const std::vector<Standing>& standings) {
  std::vector<const Standing*> scored;
  for (const Standing& standing : standings) {
    if (!std::isnan(standing.first_validation.mean(outline.metric))) scored.push_back(&standing);
  }
  std::vector<Effect> found;
  for (size_t key = 0; key < outline.keys.size(); ++key) {
    auto levels = levels_of(key, outline.metric, scored);
    if (levels.size() > 1) found.push_back(effect_of(outline.keys[key], std::move(levels), outline.metric));
  }
  std::ranges::stable_sort(found, std::greater(), &Effect::difference);
  return found;
}

}  // namespace hearsay::sweep
