#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/text.h"
#include "sweep/grid.h"

namespace hearsay::sweep {
namespace {

constexpr double kMostTrials = 1e6;

/// `share` is in [0, 1).
std::string draw(const Distribution& from, double share) {
  const double end = from.high + (from.is_whole ? 1 : 0);
  const double value =
      from.is_logarithmic ? from.low * std::pow(end / from.low, share) : std::lerp(from.low, end, share);
  // Rounding to four digits keeps the value easy to type, and hides differences between hosts' pow().
  const double rounded =
      from.is_whole ? std::floor(value) : base::parse_number<double>(base::format("{:.4g}", value)).value();
  return base::format_number(std::clamp(rounded, from.low, from.high));
}

/// Draws are keyed by sample, key and value. So more samples leave the earlier ones as they were, and a value that is
/// added to a list changes only the samples that take it.
std::shared_ptr<const Choice> draw(const Axis& axis, int64_t seed, int64_t sample) {
  const auto bits = [&](const std::string& label) {
    return base::hash(base::format("{} {} {} {}", seed, sample, axis.key, label));
  };
  if (!axis.distribution) return std::ranges::max(axis.choices, {}, [&](const auto& one) { return bits(one->label); });
  const std::string value = draw(*axis.distribution, std::ldexp(static_cast<double>(bits("") >> 11), -53));
  return std::make_shared<const Choice>(Choice{axis.key, value, {{axis.key, {{value}, false, axis.origin}}}});
}

/// The last axis varies fastest.
void add_product(const std::vector<Axis>& axes, const std::string& grid, std::vector<Point>& points) {
  double count = 1;
  for (const Axis& axis : axes) {
    if (axis.distribution) {
      throw InputError(
          "{}: {}: a distribution needs sweep.samples, and a key that is neither averaged over nor ranked "
          "apart",
          axis.origin, axis.key);
    }
    count *= static_cast<double>(axis.choices.size());
  }
  if (static_cast<double>(points.size()) + count > kMostTrials) {
    throw InputError("{}: has more than {} trials; draw fewer with sweep.samples", grid, kMostTrials);
  }
  for (size_t number = 0; number < static_cast<size_t>(count); ++number) {
    Point& point = points.emplace_back(axes.size());
    for (size_t a = axes.size(), rest = number; a-- > 0; rest /= axes[a].choices.size()) {
      point[a] = axes[a].choices[rest % axes[a].choices.size()];
    }
  }
}

/// Every sample is tried with all the seeds, folds and corpora.
void add_samples(const std::vector<Axis>& axes, const Grid& grid, std::vector<Point>& points) {
  // Lists may hold fewer combinations than were asked for.
  constexpr size_t kMostRepeatsInARow = 1000;
  std::set<std::vector<std::string>> seen;
  for (size_t sample = 0, repeats = 0; std::ssize(seen) < *grid.settings.samples && repeats < kMostRepeatsInARow;
       ++sample) {
    std::vector<Axis> drawn = axes;
    std::vector<std::string> labels;
    for (Axis& axis : drawn) {
      if (grid.settings.averages(axis.key) || grid.settings.separates(axis.key)) continue;
      axis = {axis.key, axis.origin, {draw(axis, grid.settings.seed, static_cast<int64_t>(sample))}};
      labels.push_back(axis.choices[0]->label);
    }
    repeats = seen.insert(labels).second ? 0 : repeats + 1;
    if (repeats == 0) add_product(drawn, grid.name, points);
  }
}

}  // namespace

std::string describe(const Point& point) {
  std::string text;
  for (const auto& choice : point) text += base::format("{}{}={}", text.empty() ? "" : " ", choice->key, choice->label);
  return text;
}

std::vector<Point> Grid::points() const {
  std::vector<Point> points;
  for (const auto& axes : parts) settings.samples ? add_samples(axes, *this, points) : add_product(axes, name, points);
  return points;
}

}  // namespace hearsay::sweep
