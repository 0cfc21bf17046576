#include "report/score_sections.h"

#include <ranges>
#include <utility>

#include "base/format.h"
#include "metrics/scores.h"

namespace hearsay::report {
namespace {

constexpr std::array kHeadlines{kAccuracy, kMacroF1, kAuc, kAveragePrecision};

std::string method_of(const Json& part) {
  const double units = number_at(part, {"intervals", "units"});
  if (!(units > 1)) return "There are too few stories or events for intervals.";
  const std::string noun = part["intervals"].at("over");
  return base::format("Ranges are 95% bootstrap intervals over {} {}.{}", static_cast<int64_t>(units), noun,
                      limits_of_few(static_cast<int64_t>(units), noun));
}

Plot beside_baselines(const Json& metrics, const std::string& model, const Score& score) {
  const std::string part = judged_part(metrics);
  Plot plot{.kind = Plot::Kind::kBars,
            .title = score.name,
            .y_label = base::format("{} on the {} stories", score.name, part),
            .categories = {model},
            .series = {{"model", {score_at(0, metrics[part], {score.key})}}, {"baselines", {}, true}}};
  for (const auto& [name, baseline] : at(metrics, {"baselines"}).items()) {
    plot.series[1].points.push_back(score_at(plot.categories.size(), at(baseline, {part}), {score.key}));
    plot.categories.push_back(spoken(name));
  }
  if (plot.series[1].points.empty()) plot.series.pop_back();
  return plot;
}

Table all_scores(const Json& metrics, const std::string& model) {
  const std::string part = judged_part(metrics);
  Table table{"All scores",
              {"Model", "Part"},
              {},
              method_of(metrics[part]) +
                  " The last column is paired: the model's accuracy less the baseline's, on the same resamples."};
  const auto scores = {kAccuracy,
                       kMacroF1,
                       kAuc,
                       kAveragePrecision,
                       {"brier", "Brier score"},
                       {"calibration_error", "Calibration error"}};
  for (const Score& score : scores) table.header.emplace_back(score.name);
  table.header.emplace_back("Model's gain");
  const auto add = [&](Cell name, const std::string& which, const Json& own) {
    if (!(number_at(own, {"count"}) > 0)) return;
    auto& row = table.rows.emplace_back(std::vector<Cell>{std::move(name), which});
    for (const Score& score : scores) row.push_back(score_cell(own, {score.key}));
    const Json& gain = at(own, {"model_gain", "accuracy"});
    row.push_back(
        gain.is_null()
            ? Cell()
            : Cell::number(number_at(gain, {"gain"})).between(number_at(gain, {"low"}), number_at(gain, {"high"})));
  };
  Cell own(model);
  if (part == "test") add(own, "validation", at(metrics, {"validation"}));
  own.strong = true;
  add(own, part, metrics[part]);
  for (const auto& [name, baseline] : at(metrics, {"baselines"}).items()) add(spoken(name), part, at(baseline, {part}));
  return table;
}

Plot by_fold(const Json& folds) {
  Plot plot{.kind = Plot::Kind::kPoints,
            .title = "Scores by fold",
            .x_label = "Fold",
            .y_label = "Test score",
            .note =
                "Elsewhere on this page, AUC and precisions by rank are means over the folds, and other scores are of "
                "all their stories together."};
  for (size_t k = 0; k < folds.size(); ++k) plot.categories.push_back(folds[k].value("event", std::to_string(k)));
  for (const Score& score : {kAccuracy, kMacroF1}) {
    auto& points = plot.series.emplace_back(Series{score.name}).points;
    for (const Json& fold : folds) points.push_back(score_at(points.size(), fold.at("test"), {score.key}));
  }
  return plot;
}

Table by_event(const Json& part) {
  constexpr size_t kMostShown = 30;
  const std::string noun = part.at("intervals").at("over");
  const int64_t events = part.at("event_mean").at("events");
  Table table{"Scores of the " + noun, {"Name", "Stories", "Accuracy", "Macro-F1"}};
  const auto add = [&](Cell name, Cell count, const Json& scores) {
    table.rows.push_back({std::move(name), std::move(count), Cell::number(number_at(scores, {"accuracy"})),
                          Cell::number(number_at(scores, {"macro_f1"}))});
  };
  add("All stories, pooled", Cell::number(number_at(part, {"count"}), 0), part);
  add(base::format("Mean of the {} {}", events, noun), {}, part["event_mean"]);
  for (auto& row : table.rows) row[0].strong = true;
  for (const Json& event : part.at("events") | std::views::take(kMostShown))
    add(event.at("name").get<std::string>(), Cell::number(number_at(event, {"count"}), 0), event);
  if (std::cmp_greater(events, kMostShown))
    table.note = base::format("The {} largest; metrics.json has more.", kMostShown);
  return table;
}

Table by_class(const Json& part) {
  Table table{"Scores by class",
              {"Class", "Stories"},
              {},
              "Precision at k is among the k stories that the model finds likeliest to be of the class."};
  const auto scores = {{"precision", "Precision"}, {"recall", "Recall"}, {"f1", "F1"}, kAuc, kAveragePrecision};
  for (const Score& score : scores) table.header.emplace_back(score.name);
  std::vector<std::string> depths;
  for (const int64_t depth : metrics::kDepths) {
    if (depth > number_at(part, {"count"})) break;
    depths.push_back(std::to_string(depth));
    table.header.push_back("Precision at " + depths.back());
  }
  for (const auto& [name, own] : part.at("classes").items()) {
    auto& row = table.rows.emplace_back(std::vector<Cell>{name, Cell::number(number_at(own, {"count"}), 0)});
    for (const Score& score : scores) row.push_back(score_cell(part, {"classes", name, score.key}));
    for (const std::string& depth : depths) row.push_back(score_cell(part, {"classes", name, "precision_at", depth}));
  }
  return table;
}

Table confusion(const Json& part) {
  Table table{"Confusion matrix",
              {"Label"},
              {},
              "Rows are true labels, and columns the model's answers. The tint is the share of the row."};
  for (const auto& [name, own] : part.at("classes").items()) {
    const size_t c = table.rows.size();
    table.header.push_back(name);
    auto& row = table.rows.emplace_back(1, name);
    for (const double count : part.at("confusion").at(c)) {
      Cell& cell = row.emplace_back(Cell::number(count, 0));
      cell.heat = count / number_at(own, {"count"});
      cell.strong = row.size() == c + 2;
    }
  }
  return table;
}

Plot calibration(const Json& part) {
  Plot plot{
      .title = "Calibration",
      .x_label = "Probability that the model gave its answer",
      .y_label = "Share that was right",
      .series = {{"model"}, {"perfect", {{0, 0}, {1, 1}}, true}},
      .note =
          "Below the dashed line, the model is surer than it should be. Beside each point is its number of stories.",
      .shows_labels = true};
  for (const Json& bin : at(part, {"calibration"})) {
    plot.series[0].points.push_back(
        {.x = number_at(bin, {"confidence"}), .y = number_at(bin, {"accuracy"}), .label = bin.at("count").dump()});
  }
  return plot;
}

}  // namespace

void add_scores(Page& page, const Json& metrics, const std::string& model) {
  const std::string name = judged_part(metrics);
  const Json& part = at(metrics, {name});
  if (!(number_at(part, {"count"}) > 0))
    return page.warning("This run trained on every labelled story, so it has no scores.");
  std::vector<Page::Headline> headlines;
  for (const Score& score : kHeadlines) {
    const Cell cell = score_cell(part, {score.key});
    headlines.push_back({score.name, cell.text, cell.aside});
  }
  page.headlines(headlines);
  page.text(base::format("On {} {} stories. {}", part["count"].dump(), name, method_of(part)));
  if (const Json& protocol = at(metrics, {"protocol"}); !protocol.is_null()) {
    const std::string sentences = base::join(protocol_lines(protocol), " ");
    leaks(protocol) ? page.warning(sentences) : page.text(sentences);
  }
  if (name != "test")
    page.warning("Nothing was tested. These stories helped to choose the model, so its scores are too high.");
  for (const std::string& sentence : defeats(metrics)) page.warning(sentence);

  page.section("Beside the baselines");
  page.plots({beside_baselines(metrics, model, kAccuracy), beside_baselines(metrics, model, kMacroF1)});
  page.table(all_scores(metrics, model));
  if (metrics.contains("folds")) page.plots({by_fold(metrics["folds"])});

  if (part.contains("events")) {
    page.section(part["intervals"].at("over") == "events" ? "Events" : "Groups");
    page.table(by_event(part));
  }

  page.section("Classes");
  page.table(by_class(part));
  page.beside(confusion(part), calibration(part));
}

}  // namespace hearsay::report
