#include "sweep/page.h"

#include <algorithm>
#include <set>

#include "base/format.h"
#include "report/page.h"
#include "sweep/effects.h"

namespace hearsay::sweep {
namespace {

using report::Cell;
using report::Table;

/// leaderboard.csv has the rest.
constexpr size_t kMostRows = 200;
constexpr std::array kShown{Metric::kAccuracy, Metric::kMacroF1, Metric::kAuc};

Cell cell(const Sample& sample, Metric metric) { return Cell::spread(sample.mean(metric), sample.deviation(metric)); }

Table leaderboard(const Outline& outline, const std::vector<Standing>& standings, size_t most_rows) {
  Table table{"Leaderboard", {"Rank"}};
  table.header.insert(table.header.end(), outline.keys.begin(), outline.keys.end());
  table.header.insert(table.header.end(), {"Validation " + title_of(outline.metric), "Trials", "Status"});
  for (const Standing& standing : standings) {
    if (table.rows.size() == most_rows) {
      table.note = base::format("The first {} of {}; leaderboard.csv has all.", most_rows, standings.size());
      break;
    }
    auto& row = table.rows.emplace_back(1, Cell::number(static_cast<double>(standing.rank), 0));
    row.insert(row.end(), standing.candidate->values.begin(), standing.candidate->values.end());
    row.push_back(cell(standing.validation, outline.metric));
    row.back().strong = standing.has_won();
    row.push_back(Cell::number(static_cast<double>(standing.validation.trials.size()), 0));
    row.emplace_back(kStatuses[static_cast<size_t>(standing.status)] +
                     (standing.rung ? base::format(" after epoch {}", *standing.rung) : ""));
  }
  return table;
}

Table winners(const Outline& outline, const std::vector<Standing>& standings) {
  Table table{"Winners", {"Settings", "Trials", "Validation " + title_of(outline.metric)}};
  for (const Metric metric : kShown) table.header.push_back("Test " + title_of(metric));
  table.header.insert(table.header.end(), {"Best baseline", "Its test " + title_of(outline.metric)});
  table.note = "A winner's validation score is the highest of many, and so flatters it. Its test scores do not.";
  for (const Standing& standing : standings) {
    if (!standing.has_won()) continue;
    std::vector<Cell> row{outline.describe(*standing.candidate),
                          Cell::number(static_cast<double>(standing.test.trials.size()), 0),
                          cell(standing.validation, outline.metric)};
    for (const Metric metric : kShown) row.push_back(cell(standing.test, metric));
    const auto baseline = std::ranges::max_element(
        standing.baselines, {}, [&](const auto& named) { return merit(named.second, outline.metric); });
    if (baseline != standing.baselines.end()) {
      row.insert(row.end(), {Cell(baseline->first), cell(baseline->second, outline.metric)});
    }
    row.resize(table.header.size());
    table.rows.push_back(std::move(row));
  }
  return table;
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
      title_of(outline.metric), is_halved ? " Scores are from halving's first rung, which all of them reached." : ""));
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

std::string page(const Outline& outline, const std::vector<Standing>& standings) {
  report::Page page("Sweep " + base::Path(outline.grid).stem().string(),
                    base::format("{} candidates, ranked by validation {}{}", standings.size(), title_of(outline.metric),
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
    const std::string sentences = base::join(standing.protocol, " ");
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

std::string page(const base::Path& folder) {
  const Outline outline = Outline::read(folder);
  return page(outline, rank_candidates(folder, outline));
}

report::Table leaderboard(const base::Path& folder) {
  const Outline outline = Outline::read(folder);
  return leaderboard(outline, rank_candidates(folder, outline), SIZE_MAX);
}

}  // namespace hearsay::sweep
