#pragma once

#include <array>
#include <span>
#include <vector>

#include "models/task.h"

namespace hearsay::models::best {

/// What a model may meet: a story on an event that it was trained on, or on a new one.
enum Situation : uint8_t { kKnownEvent, kNewEvent, kSituations };

/// The folds in which the base learners give their out-of-fold scores: at random to imitate known events, and by event
/// to imitate new ones.
class FoldPlan {
 public:
  static constexpr int kFolds = 5;
  /// As a fold, it holds out nothing.
  static constexpr int kNoFold = -1;

  /// Unless the split is by event, a story with no event shares one with its near-duplicates.
  FoldPlan(const Task& task, std::span<const corpus::Row> training, std::span<const corpus::Row> validation);

  int fold_of(Situation situation, size_t story) const { return folds_[situation][story]; }
  /// The training stories' weights in a learner: 0 in that fold, and elsewhere 1 on average, with the classes balanced.
  /// If `damped`, an event weighs as the square root of its size.
  std::vector<double> weights(Situation situation, int fold, bool damped) const;
  /// The weight of each story's out-of-fold scores, when a stacker is fitted to them.
  std::vector<double> stacking_weights(Situation situation) const;
  bool shares_its_event(size_t story) const { return sizes_[events_[story]] > 1; }
  /// Of the validation stories, the share whose event is a training story's. Never 0 or 1.
  double known_share() const { return known_share_; }

 private:
  double damping(size_t story) const;

  int64_t classes_;
  std::vector<int32_t> labels_;
  std::vector<int64_t> events_;
  std::vector<int64_t> sizes_;
  std::array<std::vector<int>, kSituations> folds_;
  /// By class: how many folds have it.
  std::array<std::vector<int>, kSituations> spread_;
  double known_share_;
};

}  // namespace hearsay::models::best
