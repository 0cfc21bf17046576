#include "report/run_page.h"

#include <cmath>
#include <filesystem>
#include <map>

#include "base/format.h"
#include "report/deadlines.h"
#include "report/markup.h"
#include "report/score_sections.h"
#include "report/tsne.h"

namespace hearsay::report {
namespace {

Series curve(const RunView& run, const std::string& name, Keys keys) {
  std::map<double, std::vector<double>> by_epoch;
  for (const RunView::Fit& fit : run.fits) {
    for (const Json& epoch : fit.epochs) by_epoch[epoch.at("epoch")].push_back(number_at(epoch, keys));
  }
  Series series{name};
  for (const auto& [epoch, values] : by_epoch) series.points.push_back(mean_at(epoch, values));
  return series;
}

void add_learning(Page& page, const RunView& run) {
  const Series loss = curve(run, "training", {"loss"});
  if (loss.points.empty()) return;
  page.section("Learning");
  page.text(run.fits.size() > 1 ? "Means and standard deviations, over the folds that reached each epoch."
                                : base::format("The scores above are those of epoch {} of {}.",
                                               number_at(run.metrics, {"best_epoch"}), loss.points.size()));
  std::vector<Plot> plots{{.title = "Loss", .x_label = "Epoch", .y_label = "Cross-entropy", .series = {loss}}};
  if (number_at(run.metrics, {"validation", "count"}) > 0) {
    plots[0].series.push_back(curve(run, "validation", {"validation", "loss"}));
    plots.push_back({.title = "Validation scores",
                     .x_label = "Epoch",
                     .y_label = "Score",
                     .series = {curve(run, "accuracy", {"validation", "accuracy"}),
                                curve(run, "macro-F1", {"validation", "macro_f1"})}});
  }
  page.plots(plots);
}

void add_map(Page& page, const RunView& run) {
  const RunView::Sample& sample = run.sample;
  if (sample.vectors.empty()) return;
  const Layout layout = tsne(sample.vectors, sample.vectors.size() / sample.ids.size());
  // The unlabelled sort last.
  std::map<std::pair<bool, std::string>, std::vector<Point>> by_label;
  for (size_t i = 0; i < sample.ids.size(); ++i) {
    by_label[{sample.labels[i].empty(), sample.labels[i]}].push_back(
        {.x = layout.x[i], .y = layout.y[i], .label = sample.ids[i]});
  }
  Plot plot{.kind = Plot::Kind::kMap, .title = "Story embeddings"};
  for (auto& [label, points] : by_label)
    plot.series.push_back({label.first ? "unlabelled" : label.second, std::move(points)});
  plot.note = base::format(
      "t-SNE of the MetaPath2Vec vectors{} of {} {} stories, coloured by true label. Neighbours have similar "
      "spreaders; the axes, and distances between clusters, mean nothing.",
      sample.source,
      std::ssize(sample.ids) < sample.out_of ? base::format("a random sample of {} of the", sample.ids.size()) : "all",
      sample.out_of);
  page.section("Map");
  page.plots({plot});
}

void add_thresholds(Page& page, const RunView& run) {
  if (run.thresholds.empty() || run.thresholds[0].stories == 0) return;
  Table table{"Answers by threshold",
              {"Probability above", "Stories", "Share of all", "Share right"},
              {},
              "Acting only on answers above a threshold trades how many stories are covered for how many are right."};
  const auto all = static_cast<double>(run.thresholds[0].stories);
  for (const auto& [probability, count, right] : run.thresholds) {
    const auto stories = static_cast<double>(count);
    table.rows.push_back({Cell::number(probability, 2), Cell::number(stories, 0), Cell::number(stories / all),
                          Cell::number(static_cast<double>(right) / stories)});
  }
  page.section("How far to trust it");
  page.table(table);
}

void add_mistakes(Page& page, const RunView& run) {
  if (run.mistakes.empty()) return;
  Table table{"The most confident mistakes", {"Story", "Label", "Answer", "Probability", "Id"}};
  for (const auto& [id, text, label, predicted, probability] : run.mistakes) {
    table.rows.push_back({shortened(text, 200), label, predicted, Cell::number(probability), id});
  }
  page.section("Mistakes");
  page.table(table);
}

Plot time_spent(const RunView& run) {
  std::array<double, 6> seconds{};
  auto& [preparing, embedding, training, between, rest, final_fit] = seconds;
  if (run.fits.size() > 1) final_fit = run.metrics.at("timing").value("fit_seconds", 0.0);
  for (const RunView::Fit& fit : run.fits) {
    const Json& timing = fit.metrics.at("timing");
    const double fitting = timing.value("fit_seconds", 0.0);
    const double walks = timing.value("embed_seconds", 0.0);
    double steps = timing.contains("epoch_seconds") ? 0 : std::max(0.0, fitting - walks);
    for (const double epoch : at(timing, {"epoch_seconds"})) steps += epoch;
    preparing += timing.value("prepare_seconds", 0.0);
    embedding += walks;
    training += steps;
    // A resumed run counts its earlier jobs' epochs, but only the last job's clock.
    between += std::max(0.0, fitting - walks - steps);
    rest += timing.value("total_seconds", 0.0) - timing.value("prepare_seconds", 0.0) - fitting;
  }
  Plot plot{.kind = Plot::Kind::kBars, .title = "Where the time went", .y_label = "Seconds", .series = {{}}};
  constexpr std::array kStages{"Preparing", "Embedding", "Training", "Between epochs", "Baselines and results",
                               "Final fit"};
  for (size_t stage = 0; stage < seconds.size(); ++stage) {
    if (seconds[stage] < 1e-9) continue;
    plot.series[0].points.push_back({static_cast<double>(plot.categories.size()), seconds[stage]});
    plot.categories.emplace_back(kStages[stage]);
  }
  return plot;
}

Table resources(const RunView& run) {
  const Json& timing = run.metrics.at("timing");
  const auto figure = [&](const char* key, int decimals, double unit = 1) {
    return Cell::number(number_at(timing, {key}) / unit, decimals);
  };
  double talking = 0;
  for (const RunView::Fit& fit : run.fits) {
    talking += number_at(fit.metrics, {"timing", "communication_seconds"}) +
               number_at(fit.metrics, {"timing", "waiting_seconds"});
  }
  return {"Resources",
          {"The job that finished the run", timing.value("device", "")},
          {{"Ranks", figure("ranks", 0)},
           {"Threads a rank", figure("threads", 0)},
           {"Seconds in all", figure("total_seconds", 1)},
           {"Seconds communicating or waiting", Cell::number(talking, 1)},
           {"Peak memory of a rank, MB", figure("peak_memory_bytes", 0, 1e6)}}};
}

Table settings_of(const RunView& run) {
  Table table{"Settings", {"Key", "Value"}};
  for (const auto& [key, entry] : run.settings) table.rows.push_back({key, base::join(entry.items, ", ")});
  for (const char* key : {"version", "commit", "corpus_checksum"})
    table.rows.push_back({key, run.metrics.value(key, "")});
  return table;
}

}  // namespace

std::string run_page(const RunView& run) {
  Page page(std::filesystem::path(run.folder).filename(), run.subtitle);
  for (const std::string& warning : run.warnings) page.warning(warning);
  add_scores(page, run.metrics, run.model);
  add_thresholds(page, run);
  add_learning(page, run);
  if (judged_part(run.metrics) == "test") add_deadlines(page, {{run.model, run.deadlines}}, run.folder);
  add_map(page, run);
  add_mistakes(page, run);
  page.section("Time");
  page.beside(resources(run), time_spent(run));
  page.table(settings_of(run), true);
  return page.html();
}

}  // namespace hearsay::report
