#include <algorithm>
#include <ranges>
#include <utility>

#include "base/format.h"
#include "report/pages.h"
#include "report/summary.h"

namespace hearsay::report {
namespace {

using eval::PartScores;
using eval::RunResult;

std::string describe_intervals(const std::optional<eval::Intervals>& intervals) {
  if (!intervals || intervals->units < 2) return "There are too few stories or events for intervals.";
  return base::format("Ranges are 95% bootstrap intervals over {} {}.{}", intervals->units, intervals->over,
                      few_units_caveat(intervals->units, intervals->over));
}

Plot beside_baselines(const RunResult& result, const std::string& model, const metrics::Metric& metric) {
  Plot plot{.kind = Plot::Kind::kBars,
            .title = metric.title,
            .y_label = base::format("{} on the {} stories", metric.title, result.reported_name()),
            .categories = {model},
            .series = {{"model", {Point::of(0, result.reported().estimate(metric))}}}};
  if (!result.baselines.empty()) plot.series.push_back({"baselines", {}, true});
  for (const auto& [name, baseline] : result.baselines) {
    plot.series[1].points.push_back(Point::of(plot.categories.size(), result.reported(baseline).estimate(metric)));
    plot.categories.push_back(baseline_name(name));
  }
  return plot;
}

Table all_scores(const RunResult& result, const std::string& model) {
  Table table{"All scores", {"Model", "Part"}};
  table.note = describe_intervals(result.reported().intervals) +
               " The last column is paired: the model's accuracy less the baseline's, on the same resamples.";
  auto shown = metrics::kMetrics | std::views::filter([](const auto& metric) { return metric != metrics::kLoss; });
  for (const auto& metric : shown) table.header.emplace_back(metric.title);
  table.header.emplace_back("Model's gain");
  const auto add = [&](Cell name, const char* part, const PartScores& scores) {
    if (scores.count == 0) return;
    auto& row = table.rows.emplace_back(std::vector<Cell>{std::move(name), part});
    for (const auto& metric : shown) row.push_back(Cell::estimate(scores.estimate(metric)));
    row.push_back(scores.model_gain.empty() ? Cell() : Cell::estimate(gain_in(scores.model_gain, metrics::kAccuracy)));
  };
  Cell own(model);
  if (result.was_tested()) add(own, "validation", result.validation);
  own.strong = true;
  add(own, result.reported_name(), result.reported());
  for (const auto& [name, baseline] : result.baselines)
    add(baseline_name(name), result.reported_name(), result.reported(baseline));
  return table;
}

Plot by_fold(const std::vector<eval::SplitScores>& folds) {
  Plot plot{.kind = Plot::Kind::kPoints,
            .title = "Scores by fold",
            .x_label = "Fold",
            .y_label = "Test score",
            .note =
                "Elsewhere on this page, AUC and precisions by rank are means over the folds, and other scores are of "
                "all their stories together."};
  for (size_t k = 0; k < folds.size(); ++k) plot.categories.push_back(folds[k].event.value_or(std::to_string(k)));
  for (const auto& metric : metrics::kTested) {
    auto& points = plot.series.emplace_back(Series{metric.title}).points;
    for (const auto& fold : folds) points.push_back(Point::of(points.size(), fold.test.estimate(metric)));
  }
  return plot;
}

Table by_event(const PartScores& part) {
  constexpr int64_t kMostShown = 30;
  const std::string& noun = part.intervals->over;
  const int64_t events = part.event_mean->events;
  Table table{"Scores of the " + noun, {"Name", "Stories", "Accuracy", "Macro-F1"}};
  const auto add = [&](Cell name, Cell count, const auto& scores) {
    table.rows.push_back(
        {std::move(name), std::move(count), Cell::number(scores.accuracy), Cell::number(scores.macro_f1)});
  };
  add("All stories, pooled", Cell::number(part.count, 0), part);
  add(base::format("Mean of the {} {}", events, noun), {}, *part.event_mean);
  for (auto& row : table.rows) row[0].strong = true;
  for (const auto& event : part.events | std::views::take(kMostShown))
    add(event.name, Cell::number(event.count, 0), event);
  if (events > kMostShown) table.note = base::format("The {} largest; metrics.json has more.", kMostShown);
  return table;
}

Table by_class(const PartScores& part) {
  Table table{"Scores by class", {"Class", "Stories"}};
  table.note = "Precision at k is among the k stories that the model finds likeliest to be of the class.";
  for (const auto& metric : metrics::kClassMetrics) table.header.emplace_back(metric.title);
  const size_t depths = std::ranges::count_if(metrics::kDepths, [&](int64_t depth) { return depth <= part.count; });
  for (size_t d = 0; d < depths; ++d) table.header.push_back(base::format("Precision at {}", metrics::kDepths[d]));
  for (size_t c = 0; c < part.classes.size(); ++c) {
    auto& row = table.rows.emplace_back(std::vector<Cell>{part.class_names[c], Cell::number(part.classes[c].count, 0)});
    const auto add = [&](auto score) {
      const auto of_class = [&](const metrics::Scores& all) {
        return c < all.classes.size() ? score(all.classes[c]) : NAN;
      };
      row.push_back(Cell::estimate(part.estimate(of_class)));
    };
    for (const auto& metric : metrics::kClassMetrics) add(metric);
    for (size_t d = 0; d < depths; ++d) add([&](const metrics::ClassScores& own) { return own.precision_at[d]; });
  }
  return table;
}

Table confusion(const PartScores& part) {
  Table table{"Confusion matrix", {"Label"}};
  table.note = "Rows are true labels, and columns the model's answers. The tint is the share of the row.";
  table.header.append_range(part.class_names);
  for (const auto [name, own, counts] : std::views::zip(part.class_names, part.classes, part.confusion)) {
    auto& row = table.rows.emplace_back(1, name);
    for (const double count : counts) {
      Cell& cell = row.emplace_back(Cell::number(count, 0));
      cell.heat = count / own.count;
      // The diagonal is bold.
      cell.strong = row.size() == table.rows.size() + 1;
    }
  }
  return table;
}

Plot calibration(const PartScores& part) {
  Plot plot{
      .title = "Calibration",
      .x_label = "Probability that the model gave its answer",
      .y_label = "Share that was right",
      .series = {{"model"}, {"perfect", {{0, 0}, {1, 1}}, true}},
      .note =
          "Below the dashed line, the model is surer than it should be. Beside each point is its number of stories.",
      .shows_labels = true};
  for (const auto& [confidence, accuracy, count] : part.calibration) {
    if (count > 0) plot.series[0].points.push_back({.x = confidence, .y = accuracy, .label = std::to_string(count)});
  }
  return plot;
}

}  // namespace

void add_scores(Page& page, const RunResult& result, const std::string& model) {
  const PartScores& part = result.reported();
  if (part.count == 0) return page.warning("This run trained on every labelled story, so it has no scores.");
  std::vector<Page::Headline> headlines;
  for (const auto& metric : metrics::kHeadlines) {
    const Cell cell = Cell::estimate(part.estimate(metric));
    headlines.push_back({metric.title, cell.text, cell.aside});
  }
  page.headlines(headlines);
  page.text(
      base::format("On {} {} stories. {}", part.count, result.reported_name(), describe_intervals(part.intervals)));
  if (result.protocol) {
    const std::string sentences = base::join(protocol_lines(result.protocol), " ");
    result.protocol->leaks() ? page.warning(sentences) : page.text(sentences);
  }
  if (!result.was_tested())
    page.warning("Nothing was tested. These stories helped to choose the model, so its scores are too high.");
  for (const std::string& sentence : warnings(result)) page.warning(sentence);

  page.section("Beside the baselines");
  page.plots({beside_baselines(result, model, metrics::kAccuracy), beside_baselines(result, model, metrics::kMacroF1)});
  page.table(all_scores(result, model));
  if (!result.folds.empty()) page.plots({by_fold(result.folds)});

  if (part.event_mean && part.intervals) {
    page.section(part.intervals->over == "events" ? "Events" : "Groups");
    page.table(by_event(part));
  }

  page.section("Classes");
  page.table(by_class(part));
  page.beside(confusion(part), calibration(part));
}

}  // namespace hearsay::report
