#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "base/progress.h"
#include "checkpoint/claim.h"
#include "sweep/plan.h"
#include "sweep/trial_folder.h"

namespace hearsay::sweep {

struct ClaimedTrial {
  /// Its index in the plan.
  size_t trial;
  std::unique_ptr<checkpoint::Claim> claim;
};

/// One group's way through a sweep. Each group goes through all the trials, rung by rung, and takes those that it can
/// claim, so groups and jobs need nothing in common but the folder.
class Queue {
 public:
  /// The plan must outlive it. `is_first` is true for one group of each job.
  Queue(const Plan& plan, bool is_first);

  /// Empty if other groups have claimed all the trials that are left in this rung.
  std::optional<ClaimedTrial> next();
  bool is_done() const { return !progress_; }
  /// The epochs after which trials pause now.
  std::optional<int64_t> rung() const { return rungs_.empty() ? std::nullopt : std::optional(rungs_.front()); }

 private:
  TrialFolder folder_of(size_t trial) const { return {plan_.grid().out, plan_.trials()[trial].name}; }
  void begin_rung();
  void end_rung();
  std::optional<ClaimedTrial> take(size_t trial, bool is_second_look);

  const Plan& plan_;
  bool is_first_;
  // The rungs that are still to come, and the candidates that halving has kept.
  std::vector<int64_t> rungs_;
  std::vector<const Candidate*> candidates_;
  int64_t total_ = 0;
  std::deque<size_t> unseen_;
  /// Other groups had claimed these. They are looked at again, in case that job dies.
  std::deque<size_t> passed_over_;
  std::optional<base::Progress> progress_;
};

}  // namespace hearsay::sweep
