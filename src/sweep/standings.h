#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sweep/outline.h"
#include "sweep/trial_folder.h"

namespace hearsay::sweep {

/// The scores of a candidate's trials.
struct Sample {
  std::vector<Scores> trials;

  /// NaN without trials.
  double mean(Metric metric) const;
  /// NaN with fewer than two.
  double deviation(Metric metric) const;
  /// `0.912 ± 0.004`.
  std::string text(Metric metric) const;
};

/// Higher is better. A tie goes to the lower loss.
std::pair<double, double> merit(const Sample& sample, Metric metric);

/// From worst to best.
enum class Status { kWaiting, kFailed, kStopped, kFinished };
inline const std::vector<std::string> kStatuses{"waiting", "failed", "stopped", "finished"};

/// How far a candidate has come, and how well.
struct Standing {
  const Candidate* candidate = nullptr;
  Status status = Status::kFinished;
  /// Within its contest, from 1.
  int64_t rank = 0;
  /// The epochs that halving stopped it after.
  std::optional<int64_t> rung;
  Sample validation;
  /// At the first rung, which all candidates reach. Without halving, the same as `validation`.
  Sample first_validation;
  /// These two are empty but for a winner.
  Sample test;
  std::map<std::string, Sample> baselines;
  /// The first of its trials that has finished.
  std::string example;
  /// What that trial's scores measure, in sentences.
  std::vector<std::string> protocol;
  /// Each failed trial's name and state.
  std::vector<std::pair<std::string, TrialState>> failures;

  bool has_won() const { return !test.trials.empty(); }
};

/// Contest by contest, the best first. Test scores play no part.
std::vector<Standing> rank_candidates(const base::Path& folder, const Outline& outline);

/// Of the candidates that have paused after `rung` epochs, the best one in `factor` of each contest. A candidate that
/// had finished by then, such as a model without epochs, takes no place from them.
std::vector<const Candidate*> survivors(const base::Path& folder, const std::vector<const Candidate*>& candidates,
                                        int64_t rung, Metric metric, int64_t factor);

}  // namespace hearsay::sweep
