#pragma once

#include <array>
#include <span>
#include <vector>

#include "models/task.h"

namespace hearsay::models::best {

/// What a model may meet: a story on an event that it was trained on, or on a new one.
enum Situation : uint8_t { kKnownEvent, kNewEvent, kSituations };

/// Folds of the training stories that act out each situation: at random, and by event.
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
  /// How much each story counts as a trial of the learners that were fitted without its fold.
  std::vector<double> trial_weights(Situation situation) const;
  bool has_company(size_t story) const { return sizes_[events_[story]] > 1; }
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
