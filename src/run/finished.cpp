#include "run/finished.h"

#include "run/data.h"
#include "run/integrity.h"

namespace hearsay::run {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

namespace {

/// The test rows of predictions.csv come fold by fold, and metrics.json has each fold's count.
void number_folds(Finished& run) {
  Predictions& predictions = run.predictions;
  const auto tested = std::ranges::count(predictions.parts, corpus::Part::kTest);
  if (const Json& count = run.metrics.at("test").at("count"); count != tested) {
    throw InputError("{}: is damaged: it has {} test stories, and metrics.json has {}",
                     (run.folder / "predictions.csv").string(), tested, count.dump());
  }
  if (!run.metrics.contains("folds")) return;
  for (int32_t k = 0; const Json& fold : run.metrics["folds"])
    predictions.folds.insert(predictions.folds.end(),
                             std::min<size_t>(fold.at("test").at("count").get<size_t>(), tested), k++);
  predictions.folds.resize(predictions.ids.size());
}

}  // namespace

Finished Finished::read(const base::Path& folder) {
  if (!fs::exists(folder / "metrics.json")) {
    throw InputError("{}: has no metrics.json, so {}", folder.string(),
                     fs::exists(folder / "config.yaml") ? "the run is not finished" : "it is not a run's folder");
  }
  Json metrics = read_json(folder / "metrics.json");
  if (!metrics.contains("test")) throw InputError("{}: has no scores, as it was not made by `train`", folder.string());
  for (const char* name : {"config.yaml", "predictions.csv", "log.jsonl"}) require_intact(folder, name);
  Finished run{folder, Settings::load(folder / "config.yaml", {}), std::move(metrics),
               Predictions::read(folder / "predictions.csv")};
  run.settings.splits_from = folder;
  reading(folder / "metrics.json", [&] { number_folds(run); });
  return run;
}

std::optional<corpus::Corpus> Finished::find_corpus(const std::string& path) const {
  for (const std::string& place : {path, settings.corpus}) {
    if (fs::is_regular_file(place) && base::checksum(place) == metrics.value("corpus_checksum", ""))
      return corpus::Corpus(place);
  }
  return std::nullopt;
}

bool Finished::is_split_by_event() const { return settings.split.effective_kind() == split::Kind::kEvent; }

Finished::Events Finished::events(const corpus::Corpus& corpus) const {
  const split::Split split = make_splits(corpus, settings)[0];
  Events events{.grouping = split.grouping};
  for (size_t row = 0; row < split.groups.size(); ++row) events.of_story[split.ids[row]] = split.groups[row];
  return events;
}

std::vector<Json> Finished::deadlines() const {
  std::vector<Json> found;
  if (fs::exists(folder / "deadlines.json")) found.push_back(read_json(folder / "deadlines.json"));
  return found;
}

}  // namespace hearsay::run
