#include "sweep/trial_folder.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "io/json_file.h"
#include "report/results.h"

namespace hearsay::sweep {
namespace {

namespace fs = std::filesystem;
using json = io::Json;

constexpr const char* kState = "trial.json";
constexpr const char* kMetricsFile = "metrics.json";

Scores read_scores(const json& part) {
  Scores scores{};
  for (size_t m = 0; m < scores.size(); ++m) {
    scores[m] = part.at(kMetrics[m]).is_null() ? NAN : part[kMetrics[m]].get<double>();
  }
  return scores;
}

template <class Read>
auto read_trial(const base::Path& path, Read read) {
  try {
    return io::reading(path, [&] { return read(io::read_json(path)); });
  } catch (const InputError& error) {
    throw InputError("{}. Remove its folder, and the trial runs again", error.what());
  }
}

}  // namespace

bool TrialFolder::is_finished() const { return fs::exists(path_ / kMetricsFile); }

bool TrialFolder::has_reached(std::optional<int64_t> rung) const {
  if (is_finished()) return true;
  const TrialState known = state();
  return !known.failure.empty() || (rung && known.rungs.contains(*rung));
}

TrialState TrialFolder::state() const {
  if (!fs::exists(path_ / kState)) return {};
  return read_trial(path_ / kState, [](const json& all) {
    TrialState state{.deaths = all.at("deaths"), .failure = all.at("failure"), .status = all.at("status")};
    for (const json& rung : all.at("rungs")) state.rungs[rung.at("epochs")] = read_scores(rung);
    return state;
  });
}

void TrialFolder::write(const TrialState& state) const {
  json all{{"rungs", json::array()}, {"deaths", state.deaths}, {"failure", state.failure}, {"status", state.status}};
  for (const auto& [epochs, scores] : state.rungs) {
    json& rung = all["rungs"].emplace_back(json{{"epochs", epochs}});
    for (size_t m = 0; m < scores.size(); ++m) rung[kMetrics[m]] = scores[m];
  }
  base::write_file(path_ / kState, io::with_checksum(all));
}

std::optional<TrialResult> TrialFolder::result() const {
  if (!is_finished()) return std::nullopt;
  return read_trial(path_ / kMetricsFile, [](const json& all) {
    TrialResult result{read_scores(all.at("validation")), read_scores(all.at("test"))};
    for (const auto& [name, parts] : all.at("baselines").items())
      result.baselines[name] = read_scores(parts.at("test"));
    result.protocol = report::protocol_lines(all.value("protocol", json()));
    return result;
  });
}

std::vector<base::Path> TrialFolder::scaffolding(const Settings& settings) const {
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

void TrialFolder::remove_scaffolding(const Settings& settings) const {
  // Other ranks on a network file system may keep a removed file in sight for a moment.
  std::error_code ignored;
  for (const base::Path& path : scaffolding(settings)) fs::remove_all(path, ignored);
}

}  // namespace hearsay::sweep
