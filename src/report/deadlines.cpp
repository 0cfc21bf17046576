#include <ranges>
#include <set>

#include "base/format.h"
#include "base/text.h"
#include "report/pages.h"

namespace hearsay::report {
namespace {

using CurvePoint = eval::DetectionCurve::Point;

std::string name_of(const CurvePoint& point) { return point.cutoff ? base::format_duration(*point.cutoff) : "uncut"; }

Plot curves(const std::vector<ModelCurves>& models, const metrics::Metric& metric) {
  Plot plot{.title = base::format("{} by deadline", metric.title), .x_label = "Deadline", .y_label = metric.title};
  std::map<base::Duration, std::string> deadlines;
  std::vector<std::map<base::Duration, std::vector<eval::Estimate>>> scores(models.size());
  for (size_t m = 0; m < models.size(); ++m) {
    for (const eval::DetectionCurve& run : models[m].runs) {
      for (const CurvePoint& point : run.points) {
        // The point with no cutoff comes after every deadline.
        const base::Duration time = point.cutoff.value_or(base::Duration::max());
        deadlines.emplace(time, name_of(point));
        scores[m][time].push_back(point.test.estimate(metric));
      }
    }
  }
  for (const auto& [time, name] : deadlines) plot.categories.push_back(name);
  // A model without a curve keeps its place, so that each has one colour throughout the page.
  for (size_t m = 0; m < models.size(); ++m) {
    Series& series = plot.series.emplace_back(Series{scores[m].empty() ? "" : models[m].name});
    for (const auto& [time, runs] : scores[m]) {
      const double x = std::distance(deadlines.begin(), deadlines.find(time));
      const auto values = runs | std::views::transform(&eval::Estimate::value) | std::ranges::to<std::vector>();
      series.points.push_back(runs.size() == 1 ? Point::of(x, runs[0]) : Point::of(x, metrics::Spread::of(values)));
    }
  }
  return plot;
}

Table kept_by(const eval::DetectionCurve& run) {
  Table table{"What each deadline kept",
              {"Deadline", "Posts", "Replies", "Stories with no post", "Accuracy", "Macro-F1"}};
  for (const CurvePoint& point : run.points) {
    table.rows.push_back({name_of(point), Cell::number(point.posts, 0), Cell::number(point.replies, 0),
                          Cell::number(point.stories_without_posts, 0),
                          Cell::estimate(point.test.estimate(metrics::kAccuracy)),
                          Cell::estimate(point.test.estimate(metrics::kMacroF1))});
  }
  return table;
}

}  // namespace

void add_deadlines(Page& page, const std::vector<ModelCurves>& models, const std::string& folder) {
  page.section("Early detection");
  const auto first = std::ranges::find_if(models, [](const ModelCurves& model) { return !model.runs.empty(); });
  if (first == models.end()) {
    page.text("To add the scores by deadline, run:");
    return page.command(base::format("hearsay evaluate {} --cutoffs 0,1h,4h,8h,24h", base::shell_word(folder)));
  }
  page.plots({curves(models, metrics::kAccuracy), curves(models, metrics::kMacroF1)});
  const bool is_alone = models.size() == 1 && first->runs.size() == 1;
  std::map<std::string, std::set<std::string>> models_by_note;
  for (const ModelCurves& model : models) {
    for (const eval::DetectionCurve& run : model.runs) models_by_note[run.note].insert(model.name);
  }
  for (const auto& [note, names] : models_by_note) {
    page.text(models_by_note.size() == 1 ? note : base::format("{}: {}", base::join(names, ", "), note));
  }
  page.text(is_alone ? "Whiskers are 95% intervals."
                     : "Whiskers are the standard deviation over runs, or a lone run's 95% interval.");
  if (is_alone) page.table(kept_by(first->runs[0]));
}

}  // namespace hearsay::report
