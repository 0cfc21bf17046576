#include "sweep/trial_folder.h"

#include "io/json_file.h"

namespace hearsay::sweep {
namespace {

namespace fs = std::filesystem;

constexpr const char* kState = "trial.json";
constexpr const char* kMetricsFile = "metrics.json";

struct Rung {
  int64_t epochs = 0;
  metrics::Scores scores;

  void serialise(io::JsonFields json) {
    json("epochs", epochs);
    for (const Metric& metric : kRankingMetrics) json(metric.key, scores.*metric.field);
  }
};

/// Adds advice to the message for a damaged file.
auto read_trial_file(const base::Path& path, auto read) {
  try {
    return read(path);
  } catch (const InputError& error) {
    throw InputError("{}. Remove its folder, and the trial runs again", error.what());
  }
}

}  // namespace

void TrialState::serialise(io::JsonFields json) {
  std::vector<Rung> listed;
  listed.reserve(rungs.size());
  for (const auto& [epochs, scores] : rungs) listed.push_back({epochs, scores});
  json("rungs", listed);
  for (const auto& [epochs, scores] : listed) rungs[epochs] = scores;
  HEARSAY_JSON_KEYS(json, deaths, failure, status);
}

bool TrialFolder::is_finished() const { return base::is_listed(path_ / kMetricsFile); }

bool TrialFolder::has_reached(std::optional<int64_t> rung) const {
  if (is_finished()) return true;
  const TrialState known = state();
  return !known.failure.empty() || (rung && known.rungs.contains(*rung));
}

TrialState TrialFolder::state() const {
  if (!base::is_listed(path_ / kState)) return {};
  return read_trial_file(path_ / kState, io::read_json_as<TrialState>);
}

void TrialFolder::write(const TrialState& state) const {
  base::write_file(path_ / kState, io::with_checksum(io::to_json(state)));
}

std::optional<eval::RunResult> TrialFolder::result() const {
  if (!is_finished()) return std::nullopt;
  return read_trial_file(path_ / kMetricsFile, eval::RunResult::read);
}

std::vector<base::Path> TrialFolder::resume_files(const Settings& settings) const {
  if (settings.keeps(Keep::kCheckpoints)) return {};
  std::vector<base::Path> runs{path_};
  std::error_code absent;
  for (const auto& fold : fs::directory_iterator(path_ / "folds", absent)) runs.push_back(fold.path());
  std::vector<base::Path> found;
  for (const base::Path& run : runs) {
    if (fs::exists(run / "checkpoints")) found.push_back(run / "checkpoints");
    // A finished fold's probabilities are needed until all are pooled.
    if (fs::exists(run / "probabilities") && is_finished()) found.push_back(run / "probabilities");
  }
  return found;
}

void TrialFolder::remove_resume_files(const Settings& settings) const {
  // On a network file system this can fail while other ranks still have a file open, which does no harm.
  std::error_code ignored;
  for (const base::Path& path : resume_files(settings)) fs::remove_all(path, ignored);
}

}  // namespace hearsay::sweep
