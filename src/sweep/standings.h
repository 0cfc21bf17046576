#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metrics/bootstrap.h"
#include "sweep/outline.h"
#include "sweep/trial_folder.h"

namespace hearsay::sweep {

/// The scores of a candidate's trials.
struct TrialScores {
  std::vector<metrics::Scores> trials;

  /// The mean is NaN if there are no trials, and the deviation if there are fewer than two.
  metrics::Spread spread(const Metric& metric) const;
  double mean(const Metric& metric) const { return spread(metric).mean; }
};

/// A key to sort by, in which higher is better. A tie goes to the lower loss.
std::pair<double, double> merit(const TrialScores& scores, const Metric& metric);

/// From worst to best.
enum class Status { kWaiting, kFailed, kStopped, kFinished };
inline const std::vector<std::string> kStatuses{"waiting", "failed", "stopped", "finished"};

/// A candidate's row in the leaderboard.
struct Standing {
  const Candidate* candidate = nullptr;
  Status status = Status::kFinished;
  /// Within its contest, from 1.
  int64_t rank = 0;
  /// The epochs that halving stopped it after.
  std::optional<int64_t> rung;
  TrialScores validation;
  /// At the first rung, which all candidates reach. Without halving, the same as `validation`.
  TrialScores first_validation;
  // Only a winner has these two.
  TrialScores test;
  std::map<std::string, TrialScores> baselines;
  /// The first of its trials that has finished.
  std::string example;
  /// What that trial's scores measure.
  std::optional<eval::Protocol> protocol;
  /// Each failed trial's name and state.
  std::vector<std::pair<std::string, TrialState>> failures;

  bool has_won() const { return !test.trials.empty(); }
};

/// Ranks the candidates within each contest, the best first. Test scores play no part.
std::vector<Standing> rank_candidates(const base::Path& folder, const Outline& outline);

/// Successive halving: of each contest's candidates that have paused after `rung` epochs, keeps the best 1 / `factor`.
/// A candidate that had finished by then, such as a model without epochs, does not compete for those places.
std::vector<const Candidate*> survivors(const base::Path& folder, const std::vector<const Candidate*>& candidates,
                                        int64_t rung, const Metric& metric, int64_t factor);

}  // namespace hearsay::sweep
