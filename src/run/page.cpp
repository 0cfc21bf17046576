#include "run/page.h"

#include <numeric>

#include "base/format.h"
#include "base/random.h"
#include "base/text.h"
#include "report/run_page.h"
#include "run/assessment.h"
#include "run/integrity.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;
using corpus::Part;
using report::Json;
using report::RunView;

constexpr size_t kMistakes = 12;
/// t-SNE's time grows as the square of this.
constexpr size_t kMapped = 2000;

std::string subtitle_of(const Finished& run, base::Document& keys) {
  const split::Settings& split = run.settings.split;
  std::vector<std::string> facts{
      base::format("{} on {}", run.settings.model.kind, base::Path(run.settings.corpus).filename().string())};
  facts.push_back("split: " + (!split.file.empty() ? base::Path(split.file).filename().string()
                               : !split.at.empty() ? "at " + split.at
                               : run.is_split_by_event()
                                   ? "by " + run.metrics.value(Json::json_pointer("/protocol/groups"), "event")
                                   : keys["split.kind"].items.at(0)));
  if (split.fold) facts.push_back(base::format("fold {}", *split.fold));
  if (run.metrics.contains("folds")) facts.push_back(base::format("{} folds, pooled", run.metrics["folds"].size()));
  if (run.settings.cutoff) facts.push_back("cutoff " + base::format_duration(*run.settings.cutoff));
  facts.push_back(base::format("seed {}", run.settings.seed));
  return base::join(facts, " · ");
}

RunView::Fit fit_in(const base::Path& folder, Json metrics) {
  require_intact(folder, "log.jsonl");
  RunView::Fit fit{.metrics = std::move(metrics)};
  const std::string log = fs::exists(folder / "log.jsonl") ? base::read_file(folder / "log.jsonl") : "";
  for (const std::string_view line : base::split(log, '\n')) {
    if (!line.empty()) fit.epochs.push_back(reading(folder / "log.jsonl", [&] { return Json::parse(line); }));
  }
  return fit;
}

std::vector<RunView::Mistake> worst_mistakes(const Predictions& judged) {
  std::vector<RunView::Mistake> mistakes;
  for (int64_t row = 0; row < std::ssize(judged.ids); ++row) {
    const int32_t answer = judged.probabilities.predicted(row);
    if (answer == judged.labels[row]) continue;
    mistakes.push_back({judged.ids[row], "", judged.classes[judged.labels[row]], judged.classes[answer],
                        judged.probabilities.of(row)[answer]});
  }
  std::ranges::stable_sort(mistakes, std::greater(), &RunView::Mistake::probability);
  mistakes.resize(std::min(mistakes.size(), kMistakes));
  return mistakes;
}

std::vector<RunView::Threshold> by_threshold(const Predictions& scored) {
  std::vector<RunView::Threshold> thresholds{{0}, {0.5}, {0.6}, {0.7}, {0.8}, {0.9}, {0.95}, {0.99}};
  for (int64_t row = 0; row < std::ssize(scored.ids); ++row) {
    const int32_t answer = scored.probabilities.predicted(row);
    for (auto& [probability, stories, right] : thresholds) {
      if (scored.probabilities.of(row)[answer] <= probability) break;
      ++stories;
      right += answer == scored.labels[row] ? 1 : 0;
    }
  }
  return thresholds;
}

RunView::Sample sample_of(const base::Path& embeddings, const std::vector<corpus::Story>& stories,
                          const split::Settings& split) {
  std::vector<corpus::Row> rows(stories.size());
  std::iota(rows.begin(), rows.end(), 0);
  base::Random().shuffle(rows);
  rows.resize(std::min(rows.size(), kMapped));
  std::ranges::sort(rows);

  const auto file = io::H5File::open(embeddings);
  RunView::Sample sample{.out_of = std::ssize(stories)};
  for (const corpus::Row row : rows) {
    sample.ids.push_back(stories[row].id);
    sample.labels.push_back(split.merged(stories[row].label));
    std::ranges::copy(file.read<float>("story/vector", row, row + 1), std::back_inserter(sample.vectors));
  }
  return sample;
}

RunView view_of(const Finished& run, const std::optional<corpus::Corpus>& corpus) {
  RunView view{.folder = (fs::absolute(run.folder) / "").lexically_normal().parent_path(),
               .model = run.settings.model.kind,
               .settings = run.settings.resolved(),
               .metrics = run.metrics,
               .deadlines = run.deadlines()};
  view.subtitle = subtitle_of(run, view.settings);
  const size_t folds = report::at(run.metrics, {"folds"}).size();
  for (size_t k = 0; k < folds; ++k) {
    const base::Path fold = run.folder / "folds" / std::to_string(k);
    if (fs::exists(fold / "metrics.json")) view.fits.push_back(fit_in(fold, read_json(fold / "metrics.json")));
  }
  if (folds == 0) view.fits.push_back(fit_in(run.folder, run.metrics));
  const Predictions scored =
      run.predictions.only(report::judged_part(run.metrics) == "test" ? Part::kTest : Part::kValidation);
  view.mistakes = worst_mistakes(scored);
  view.thresholds = by_threshold(scored);
  if (!corpus) {
    view.warnings.push_back(base::format(
        "The run's corpus is no longer at {}, so there is no map and no story's text. Name it with --corpus.",
        run.settings.corpus));
    return view;
  }
  const auto stories = corpus->stories(0, corpus->counts().stories, corpus::Detail::kStructure);
  for (RunView::Mistake& mistake : view.mistakes) {
    const corpus::Row row = std::ranges::find(stories, mistake.id, &corpus::Story::id) - stories.begin();
    if (row < std::ssize(stories)) mistake.text = corpus->stories(row, row + 1, corpus::Detail::kAll)[0].text;
  }
  const bool has_own = fs::exists(run.folder / "embeddings.h5");
  const base::Path embeddings = run.folder / (has_own ? "embeddings.h5" : "folds/0/embeddings.h5");
  if (fs::exists(embeddings)) view.sample = sample_of(embeddings, stories, run.settings.split);
  view.sample.source = folds == 0 ? "" : has_own ? " in the final fit" : " in fold 0";
  return view;
}

}  // namespace

std::string page_of(Finished run, const std::optional<corpus::Corpus>& corpus) {
  return reading(run.folder, [&] {
    // A run of release 0.1 has only some of the scores, but its predictions give the rest.
    if (!run.metrics.at("test").contains("intervals") && (corpus || !run.is_split_by_event())) {
      if (run.is_split_by_event()) {
        auto events = run.events(*corpus);
        for (const std::string& id : run.predictions.ids) run.predictions.groups.push_back(events.of_story[id]);
        run.predictions.grouping = events.grouping;
      }
      run.metrics["test"] = describe(run.predictions, Part::kTest);
    }
    return report::run_page(view_of(run, corpus));
  });
}

}  // namespace hearsay::run
