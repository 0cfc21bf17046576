#include "run/finished.h"

#include "run/data.h"

namespace hearsay::run {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

Json read_json(const base::Path& path) {
  return reading(path, [&] { return Json::parse(base::read_file(path)); });
}

Finished Finished::read(const base::Path& folder) {
  if (!fs::exists(folder / "metrics.json")) {
    throw InputError("{}: has no metrics.json, so {}", folder.string(),
                     fs::exists(folder / "config.yaml") ? "the run is not finished" : "it is not a run's folder");
  }
  Json metrics = read_json(folder / "metrics.json");
  if (!metrics.contains("test")) throw InputError("{}: has no scores, as it was not made by `train`", folder.string());
  return {folder, Settings::load(folder / "config.yaml", {}), std::move(metrics),
          Predictions::read(folder / "predictions.csv")};
}

std::optional<corpus::Corpus> Finished::find_corpus(const std::string& path) const {
  for (const std::string& place : {path, settings.corpus}) {
    if (fs::is_regular_file(place) && base::checksum(place) == metrics.value("corpus_checksum", ""))
      return corpus::Corpus(place);
  }
  return std::nullopt;
}

bool Finished::is_split_by_event() const {
  const split::Settings& split = settings.split;
  return split.file.empty() && split.at.empty() &&
         (split.kind == split::Kind::kEvent || split.folds == split::Settings::kFoldPerEvent);
}

std::unordered_map<std::string, int64_t> Finished::events(const corpus::Corpus& corpus) const {
  Settings one_fold = settings;
  if (settings.split.folds != 0) one_fold.split.fold = 0;
  const split::Split split = make_splits(corpus, one_fold)[0];
  std::unordered_map<std::string, int64_t> events;
  for (size_t row = 0; row < split.groups.size(); ++row) events[split.ids[row]] = split.groups[row];
  return events;
}

std::vector<Json> Finished::deadlines() const {
  std::vector<Json> found;
  if (fs::exists(folder / "deadlines.json")) found.push_back(read_json(folder / "deadlines.json"));
  return found;
}

}  // namespace hearsay::run
