#include "run/folder/finished.h"

#include <algorithm>

#include "eval/assessment.h"
#include "report/pages.h"
#include "run/data.h"
#include "run/folder/folder.h"
#include "run/folder/outputs.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;

/// The test rows of predictions.csv come fold by fold, and metrics.json has each fold's count.
void number_folds(FinishedRun& run) {
  eval::Predictions& predictions = run.predictions;
  const auto tested = std::ranges::count(predictions.parts, corpus::Part::kTest);
  if (run.result.test.count != tested) {
    throw InputError("{}: is damaged: it has {} test stories, and metrics.json has {}",
                     (run.folder / "predictions.csv").string(), tested, run.result.test.count);
  }
  if (run.result.folds.empty()) return;
  for (int32_t k = 0; const eval::SplitScores& fold : run.result.folds)
    predictions.folds.insert(predictions.folds.end(), std::min<size_t>(fold.test.count, tested), k++);
  predictions.folds.resize(predictions.ids.size());
}

/// A run of release 0.1 has only some of the scores, but its predictions give the rest.
void complete_scores(FinishedRun& run, const std::optional<corpus::Corpus>& corpus) {
  if (run.result.test.intervals || (run.is_split_by_event() && !corpus)) return;
  if (run.is_split_by_event()) {
    auto events = run.events(*corpus);
    for (const std::string& id : run.predictions.ids) run.predictions.groups.push_back(events.of_story[id]);
    run.predictions.grouping = events.grouping;
  }
  run.result.test = eval::assess(run.predictions, corpus::Part::kTest);
}

}  // namespace

FinishedRun FinishedRun::read(const base::Path& folder) {
  if (!fs::exists(folder / "metrics.json")) {
    throw InputError("{}: has no metrics.json, so {}", folder.string(),
                     fs::exists(folder / "config.yaml") ? "the run is not finished" : "it is not a run's folder");
  }
  eval::RunResult result = eval::RunResult::read(folder / "metrics.json");
  if (!result.has_scores()) throw InputError("{}: has no scores, as it was not made by `train`", folder.string());
  for (const char* name : {"config.yaml", "predictions.csv", "log.jsonl"}) require_intact(folder, name);
  FinishedRun run{folder, Settings::load(folder / "config.yaml", {}), std::move(result),
                  read_predictions(folder / "predictions.csv")};
  run.settings.splits_from = folder;
  number_folds(run);
  return run;
}

std::optional<corpus::Corpus> FinishedRun::find_corpus(const std::string& path) const {
  for (const std::string& place : {path, settings.corpus}) {
    if (fs::is_regular_file(place) && base::checksum(place) == result.corpus_checksum) return corpus::Corpus(place);
  }
  return std::nullopt;
}

bool FinishedRun::is_split_by_event() const { return settings.split.effective_kind() == split::Kind::kEvent; }

FinishedRun::Events FinishedRun::events(const corpus::Corpus& corpus) const {
  const split::Split split = make_splits(corpus, settings)[0];
  Events events{.grouping = split.grouping};
  for (size_t row = 0; row < split.groups.size(); ++row) events.of_story[split.ids[row]] = split.groups[row];
  return events;
}

std::vector<eval::DetectionCurve> FinishedRun::curves() const {
  if (!fs::exists(folder / "deadlines.json")) return {};
  return {eval::DetectionCurve::read(folder / "deadlines.json")};
}

std::string page_of(FinishedRun run, const std::optional<corpus::Corpus>& corpus) {
  complete_scores(run, corpus);
  report::RunView view{run.folder,  run.settings.resolved(), run.settings.split, run.result, run.predictions, corpus,
                       run.curves()};
  const auto add_fit = [&](const base::Path& folder, const eval::RunResult& result) {
    require_intact(folder, "log.jsonl");
    view.fits.push_back({result.timing, eval::EpochResult::read_log(folder / "log.jsonl")});
  };
  if (run.result.folds.empty()) add_fit(run.folder, run.result);
  for (size_t k = 0; k < run.result.folds.size(); ++k) {
    const base::Path fold = run.folder / "folds" / std::to_string(k);
    if (fs::exists(fold / "metrics.json")) add_fit(fold, eval::RunResult::read(fold / "metrics.json"));
  }
  return report::run_page(view);
}

}  // namespace hearsay::run
