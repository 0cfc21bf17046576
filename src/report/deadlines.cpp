#include "report/deadlines.h"

#include <cmath>
#include <map>
#include <set>

#include "base/format.h"
#include "base/text.h"

namespace hearsay::report {
namespace {

/// The uncut point comes after every deadline.
double time_of(const Json& point) {
  const double milliseconds = number_at(point, {"milliseconds"});
  return std::isnan(milliseconds) ? INFINITY : milliseconds;
}

std::string name_of(const Json& point) {
  return point.at("cutoff").is_null() ? "uncut" : point["cutoff"].get<std::string>();
}

Plot curves(const std::vector<Deadlines>& models, const Score& score) {
  Plot plot{.title = base::format("{} by deadline", score.name), .x_label = "Deadline", .y_label = score.name};
  std::map<double, std::string> deadlines;
  std::vector<std::map<double, std::vector<Json>>> tests(models.size());
  for (size_t m = 0; m < models.size(); ++m) {
    for (const Json& run : models[m].runs) {
      for (const Json& point : run.at("points")) {
        deadlines.emplace(time_of(point), name_of(point));
        tests[m][time_of(point)].push_back(point.at("test"));
      }
    }
  }
  for (const auto& [time, name] : deadlines) plot.categories.push_back(name);
  // A model without a curve keeps its place, so that each has one colour throughout the page.
  for (size_t m = 0; m < models.size(); ++m) {
    Series& series = plot.series.emplace_back(Series{tests[m].empty() ? "" : models[m].name});
    for (const auto& [time, runs] : tests[m]) {
      const double x = std::distance(deadlines.begin(), deadlines.find(time));
      std::vector<double> values;
      for (const Json& test : runs) values.push_back(number_at(test, {score.key}));
      series.points.push_back(runs.size() == 1 ? score_at(x, runs[0], {score.key}) : mean_at(x, values));
    }
  }
  return plot;
}

Table kept_by(const Json& run) {
  Table table{"What each deadline kept",
              {"Deadline", "Posts", "Replies", "Stories with no post", "Accuracy", "Macro-F1"}};
  for (const Json& point : run.at("points")) {
    const auto count = [&](const char* key) { return Cell::number(number_at(point, {key}), 0); };
    table.rows.push_back({name_of(point), count("posts"), count("replies"), count("stories_without_posts"),
                          score_cell(point.at("test"), {"accuracy"}), score_cell(point.at("test"), {"macro_f1"})});
  }
  return table;
}

}  // namespace

void add_deadlines(Page& page, const std::vector<Deadlines>& models, const std::string& folder) {
  page.section("Early detection");
  const auto first = std::ranges::find_if(models, [](const Deadlines& model) { return !model.runs.empty(); });
  if (first == models.end()) {
    page.text("To add the scores by deadline, run:");
    return page.command(base::format("hearsay evaluate {} --cutoffs 0,1h,4h,8h,24h", base::shell_word(folder)));
  }
  page.plots({curves(models, kAccuracy), curves(models, kMacroF1)});
  const bool is_alone = models.size() == 1 && first->runs.size() == 1;
  std::map<std::string, std::set<std::string>> models_by_note;
  for (const Deadlines& model : models) {
    for (const Json& run : model.runs) models_by_note[run.value("note", "")].insert(model.name);
  }
  for (const auto& [note, names] : models_by_note) {
    page.text(models_by_note.size() == 1 ? note : base::format("{}: {}", base::join(names, ", "), note));
  }
  page.text(is_alone ? "Whiskers are 95% intervals."
                     : "Whiskers are the standard deviation over runs, or a lone run's 95% interval.");
  if (is_alone) page.table(kept_by(first->runs[0]));
}

}  // namespace hearsay::report
