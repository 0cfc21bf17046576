#include <algorithm>
#include <numeric>
#include <set>

#include "base/format.h"
#include "base/text.h"
#include "report/page.h"
#include "report/summary.h"
#include "sweep/results.h"

namespace hearsay::sweep {
namespace {

using report::Cell;
using report::Table;

/// leaderboard.csv has the rest.
constexpr size_t kMostRows = 200;
constexpr std::array kShown{metrics::kAccuracy, metrics::kMacroF1, metrics::kAuc};

Table winners(const Outline& outline, const std::vector<Standing>& standings) {
  Table table{"Winners", {"Settings", "Trials", base::format("Validation {}", outline.metric.name)}};
  for (const Metric& metric : kShown) table.header.push_back(base::format("Test {}", metric.name));
  table.header.insert(table.header.end(), {"Best baseline", base::format("Its test {}", outline.metric.name)});
  table.note = "A winner's validation score is the highest of many, and so flatters it. Its test scores do not.";
  for (const Standing& standing : standings) {
    if (!standing.has_won()) continue;
    std::vector<Cell> row{outline.describe(*standing.candidate), Cell::number(standing.test.trials.size(), 0),
                          Cell::spread(standing.validation.spread(outline.metric))};
    for (const Metric& metric : kShown) row.push_back(Cell::spread(standing.test.spread(metric)));
    const auto baseline = std::ranges::max_element(
        standing.baselines, {}, [&](const auto& named) { return merit(named.second, outline.metric); });
    if (baseline != standing.baselines.end()) {
      row.insert(row.end(), {Cell(baseline->first), Cell::spread(baseline->second.spread(outline.metric))});
    }
    row.resize(table.header.size());
    table.rows.push_back(std::move(row));
  }
  return table;
}

/// A numeric key with more values than this counts as continuous, and its values are grouped into ranges.
constexpr size_t kMostLevels = 12;
constexpr size_t kRanges = 5;
constexpr size_t kMostDots = 2000;

/// How the validation score depends on one key, averaged over the values of the other keys.
struct Effect {
  std::string key;
  /// The values, or ranges of values, with the best and the worst mean score.
  std::string best;
  std::string worst;
  double difference = 0;
  report::Plot plot;
};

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
std::vector<Level> levels_of(size_t key, const Metric& metric, std::vector<const Standing*> standings) {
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

Effect effect_of(const std::string& key, std::vector<Level> levels, const Metric& metric) {
  report::Plot plot{.kind = report::Plot::Kind::kPoints, .title = key, .x_label = key, .y_label = metric.name};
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
  if (metric == metrics::kLoss) std::swap(worst, best);
  return {key, best->value, worst->value, difference, std::move(plot)};
}

/// The effect of each key that has scores for at least two values, the largest first.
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

void add_effects(report::Page& page, const Outline& outline, const std::vector<Standing>& standings) {
  Table table{"Effects", {"Setting", "Best value", "Worst value", "Difference"}};
  std::vector<report::Plot> plots;
  for (Effect& effect : effects(outline, standings)) {
    table.rows.push_back({effect.key, effect.best, effect.worst, Cell::number(effect.difference)});
    plots.push_back(std::move(effect.plot));
  }
  if (plots.empty()) return;
  const bool is_halved = std::ranges::any_of(standings, [](const Standing& one) { return one.rung.has_value(); });
  page.section("Each setting's effect");
  page.text(base::format(
      "The mean validation {} of the candidates with each value. Whiskers run from the worst of them to the best.{}",
      outline.metric.name, is_halved ? " Scores are from halving's first rung, which all of them reached." : ""));
  page.table(table);
  page.plots(plots);
}

Table failures(const Outline& outline, const std::vector<Standing>& standings) {
  Table table{"Failed trials", {"Trial", "Settings", "Reason"}};
  for (const Standing& standing : standings) {
    for (const auto& [name, state] : standing.failures) {
      if (table.rows.size() < kMostRows)
        table.rows.push_back({name, outline.describe(*standing.candidate), state.failure});
    }
  }
  return table;
}

}  // namespace

Table leaderboard(const Outline& outline, const std::vector<Standing>& standings, size_t most_rows) {
  Table table{"Leaderboard", {"Rank"}};
  table.header.insert(table.header.end(), outline.keys.begin(), outline.keys.end());
  table.header.insert(table.header.end(), {base::format("Validation {}", outline.metric.name), "Trials", "Status"});
  for (const Standing& standing : standings) {
    if (table.rows.size() == most_rows) {
      table.note = base::format("The first {} of {}; leaderboard.csv has all.", most_rows, standings.size());
      break;
    }
    auto& row = table.rows.emplace_back(1, Cell::number(standing.rank, 0));
    row.insert(row.end(), standing.candidate->values.begin(), standing.candidate->values.end());
    row.push_back(Cell::spread(standing.validation.spread(outline.metric)));
    row.back().strong = standing.has_won();
    row.push_back(Cell::number(standing.validation.trials.size(), 0));
    row.emplace_back(kStatuses[static_cast<size_t>(standing.status)] +
                     (standing.rung ? base::format(" after epoch {}", *standing.rung) : ""));
  }
  return table;
}

std::string page(const Outline& outline, const std::vector<Standing>& standings) {
  report::Page page("Sweep " + base::Path(outline.grid).stem().string(),
                    base::format("{} candidates, ranked by validation {}{}", standings.size(), outline.metric.name,
                                 outline.averaged.empty() ? ""
                                                          : base::format(", as mean ± deviation over {}",
                                                                         base::join(outline.averaged, ", "))));
  if (const auto waiting = std::ranges::count(standings, Status::kWaiting, &Standing::status); waiting > 0) {
    page.warning(base::format("The sweep has not ended: {} candidates still have trials to run.", waiting));
  }
  if (const Table table = winners(outline, standings); !table.rows.empty()) {
    page.section(table.title);
    page.table(table);
  }
  for (std::set<std::string> said; const Standing& standing : standings) {
    const std::string sentences = base::join(report::protocol_lines(standing.protocol), " ");
    if (standing.has_won() && !sentences.empty() && said.insert(sentences).second)
      page.text(base::format("For {}: {}", outline.describe(*standing.candidate), sentences));
  }
  add_effects(page, outline, standings);
  page.section("Leaderboard");
  page.table(leaderboard(outline, standings, kMostRows));
  if (const Table table = failures(outline, standings); !table.rows.empty()) {
    page.section(table.title);
    page.table(table);
  }
  return page.html();
}

}  // namespace hearsay::sweep
