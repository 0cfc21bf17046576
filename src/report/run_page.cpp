#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/format.h"
#include "base/random.h"
#include "report/markup.h"
#include "report/pages.h"
#include "report/plot.h"

namespace hearsay::report {
namespace {

namespace fs = std::filesystem;
using eval::EpochResult;

std::string setting(const RunView& run, const std::string& key) { return run.settings.at(key).items.at(0); }

std::string subtitle_of(const RunView& run) {
  const split::Settings& split = run.split;
  std::vector facts{
      base::format("{} on {}", setting(run, "model.kind"), base::Path(setting(run, "corpus")).filename().string())};
  const std::string groups = run.result.protocol ? run.result.protocol->groups : "event";
  facts.push_back("split: " + (!split.file.empty() ? base::Path(split.file).filename().string()
                               : !split.at.empty() ? "at " + split.at
                               : split.effective_kind() == split::Kind::kEvent ? "by " + groups
                                                                               : setting(run, "split.kind")));
  if (split.fold) facts.push_back(base::format("fold {}", *split.fold));
  if (!run.result.folds.empty()) facts.push_back(base::format("{} folds, pooled", run.result.folds.size()));
  if (base::parse_duration(setting(run, "cutoff"))) facts.push_back("cutoff " + setting(run, "cutoff"));
  facts.push_back("seed " + setting(run, "seed"));
  return base::join(facts, " · ");
}

void add_thresholds(Page& page, const eval::Predictions& scored) {
  Table table{"Answers by threshold", {"Probability above", "Stories", "Share of all", "Share right"}};
  table.note = "Acting only on answers above a threshold trades how many stories are covered for how many are right.";
  for (const double threshold : {0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99}) {
    double stories = 0;
    double right = 0;
    for (const auto [row, label] : std::views::enumerate(scored.labels)) {
      const int32_t predicted = scored.probabilities.predicted(row);
      if (scored.probabilities.of(row)[predicted] <= threshold) continue;
      ++stories;
      right += predicted == label ? 1 : 0;
    }
    table.rows.push_back({Cell::number(threshold, 2), Cell::number(stories, 0),
                          Cell::number(stories / scored.ids.size()), Cell::number(right / stories)});
  }
  page.section("How far to trust it");
  page.table(table);
}

Series curve(const RunView& run, const std::string& name, double EpochResult::* score) {
  std::map<double, std::vector<double>> by_epoch;
  for (const RunView::Fit& fit : run.fits) {
    for (const EpochResult& epoch : fit.epochs) by_epoch[epoch.epoch].push_back(epoch.*score);
  }
  Series series{name};
  for (const auto& [epoch, values] : by_epoch) series.points.push_back(Point::of(epoch, metrics::Spread::of(values)));
  return series;
}

void add_learning(Page& page, const RunView& run) {
  const Series loss = curve(run, "training", &EpochResult::loss);
  if (loss.points.empty()) return;
  page.section("Learning");
  page.text(run.fits.size() > 1 ? "Means and standard deviations, over the folds that reached each epoch."
                                : base::format("The scores above are those of epoch {} of {}.",
                                               run.result.best_epoch.value_or(0), loss.points.size()));
  std::vector<Plot> plots{{.title = "Loss", .x_label = "Epoch", .y_label = "Cross-entropy", .series = {loss}}};
  if (run.result.validation.count > 0) {
    plots[0].series.push_back(curve(run, "validation", &EpochResult::validation_loss));
    plots.push_back({.title = "Validation scores",
                     .x_label = "Epoch",
                     .y_label = "Score",
                     .series = {curve(run, "accuracy", &EpochResult::validation_accuracy),
                                curve(run, "macro-F1", &EpochResult::validation_macro_f1)}});
  }
  page.plots(plots);
}

void add_map(Page& page, const RunView& run, const std::vector<corpus::Story>& stories) {
  // The time that t-SNE takes grows as the square of this.
  constexpr size_t kMostMapped = 2000;
  const bool has_own = fs::exists(run.folder / "embeddings.h5");
  const base::Path path = run.folder / (has_own ? "embeddings.h5" : "folds/0/embeddings.h5");
  if (stories.empty() || !fs::exists(path)) return;
  std::vector<corpus::Row> rows(stories.size());
  std::ranges::iota(rows, 0);
  base::Random().shuffle(rows);
  rows.resize(std::min(rows.size(), kMostMapped));
  std::ranges::sort(rows);

  const auto file = io::H5File::open(path);
  std::vector<float> vectors;
  for (const corpus::Row row : rows) vectors.append_range(file.read<float>("story/vector", row, row + 1));
  if (vectors.empty()) return;
  const Layout layout = tsne(vectors, vectors.size() / rows.size());
  // The first part of the key sorts the unlabelled stories last.
  std::map<std::pair<bool, std::string>, std::vector<Point>> by_label;
  for (const auto [row, x, y] : std::views::zip(rows, layout.x, layout.y)) {
    const std::string& label = run.split.merged(stories[row].label);
    by_label[{label.empty(), label}].push_back({.x = x, .y = y, .label = stories[row].id});
  }
  Plot plot{.kind = Plot::Kind::kMap, .title = "Story embeddings"};
  for (auto& [label, points] : by_label)
    plot.series.push_back({label.first ? "unlabelled" : label.second, std::move(points)});
  const char* of_fit = has_own ? " in the final fit" : " in fold 0";
  plot.note = base::format(
      "t-SNE of the MetaPath2Vec vectors{} of {} {} stories, coloured by true label. Neighbours have similar "
      "spreaders; the axes, and distances between clusters, mean nothing.",
      run.result.folds.empty() ? "" : of_fit,
      rows.size() < stories.size() ? base::format("a random sample of {} of the", rows.size()) : "all", stories.size());
  page.section("Map");
  page.plots({plot});
}

void add_mistakes(Page& page, const RunView& run, const eval::Predictions& scored,
                  const std::vector<corpus::Story>& stories) {
  constexpr size_t kMostShown = 12;
  std::vector<int64_t> wrong;
  for (const auto [i, label] : std::views::enumerate(scored.labels)) {
    if (scored.probabilities.predicted(i) != label) wrong.push_back(i);
  }
  if (wrong.empty()) return;
  const auto confidence = [&](int64_t i) { return std::ranges::max(scored.probabilities.of(i)); };
  std::ranges::stable_sort(wrong, std::greater(), confidence);
  Table table{"The most confident mistakes", {"Story", "Label", "Answer", "Probability", "Id"}};
  for (const int64_t i : wrong | std::views::take(kMostShown)) {
    const corpus::Row row = std::ranges::find(stories, scored.ids[i], &corpus::Story::id) - stories.begin();
    const auto text = row < std::ssize(stories) ? run.corpus->stories(row, row + 1, corpus::Detail::kAll)[0].text : "";
    table.rows.push_back({shortened(text, 200), scored.classes[scored.labels[i]],
                          scored.classes[scored.probabilities.predicted(i)], Cell::number(confidence(i)),
                          scored.ids[i]});
  }
  page.section("Mistakes");
  page.table(table);
}

Plot time_spent(const RunView& run) {
  std::array<double, 6> seconds{};
  auto& [preparing, embedding, training, between, rest, final_fit] = seconds;
  if (run.fits.size() > 1) final_fit = run.result.timing.fit_seconds;
  for (const auto& [timing, epochs] : run.fits) {
    const double walks = timing.embed_seconds.value_or(0);
    double steps = timing.epoch_seconds.empty() ? std::max(0.0, timing.fit_seconds - walks) : 0;
    for (const double epoch : timing.epoch_seconds) steps += epoch;
    preparing += timing.prepare_seconds;
    embedding += walks;
    training += steps;
    // This can be below 0, because a resumed run has the epochs of all its jobs, but only the last job's fit_seconds.
    between += std::max(0.0, timing.fit_seconds - walks - steps);
    rest += timing.total_seconds - timing.prepare_seconds - timing.fit_seconds;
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
  const eval::Timing& timing = run.result.timing;
  double communicating = 0;
  for (const RunView::Fit& fit : run.fits)
    communicating += fit.timing.communication_seconds + fit.timing.waiting_seconds;
  return {"Resources",
          {"The job that finished the run", timing.device},
          {{"Ranks", Cell::number(timing.ranks, 0)},
           {"Threads a rank", Cell::number(timing.threads, 0)},
           {"Seconds in all", Cell::number(timing.total_seconds, 1)},
           {"Seconds communicating or waiting", Cell::number(communicating, 1)},
           {"Peak memory of a rank, MB", Cell::number(timing.peak_memory_bytes / 1e6, 0)}}};
}

Table settings_of(const RunView& run) {
  Table table{"Settings", {"Key", "Value"}};
  for (const auto& [key, entry] : run.settings) table.rows.push_back({key, base::join(entry.items, ", ")});
  table.rows.push_back({"version", run.result.version});
  table.rows.push_back({"commit", run.result.commit});
  table.rows.push_back({"corpus_checksum", run.result.corpus_checksum});
  return table;
}

}  // namespace

std::string run_page(const RunView& run) {
  const base::Path folder = (fs::absolute(run.folder) / "").lexically_normal().parent_path();
  const std::string model = setting(run, "model.kind");
  const auto scored = run.predictions.only(run.result.was_tested() ? corpus::Part::kTest : corpus::Part::kValidation);
  Page page(folder.filename(), subtitle_of(run));
  std::vector<corpus::Story> stories;
  if (run.corpus) {
    stories = run.corpus->stories(0, run.corpus->counts().stories, corpus::Detail::kStructure);
  } else {
    page.warning(base::format(
        "The run's corpus is no longer at {}, so there is no map and no story's text. Name it with --corpus.",
        setting(run, "corpus")));
  }
  add_scores(page, run.result, model);
  if (!scored.ids.empty()) add_thresholds(page, scored);
  add_learning(page, run);
  if (run.result.was_tested()) add_deadlines(page, {{model, run.curves}}, folder);
  add_map(page, run, stories);
  add_mistakes(page, run, scored, stories);
  page.section("Time");
  page.beside(resources(run), time_spent(run));
  page.table(settings_of(run), true);
  return page.html();
}

}  // namespace hearsay::report
