#pragma once

#include "metrics/scores.h"

namespace hearsay::metrics {

/// Sorts the stories once, so that each resample of them is scored in one pass.
class Scorer {
 public:
  /// With `folds`, ranking scores are the mean of each fold's own, weighted by its stories: one fold's probabilities
  /// are not on another's scale. Without `predicted`, each story's likeliest class is taken.
  Scorer(const Probabilities& probabilities, std::span<const int32_t> labels, std::span<const int32_t> folds = {},
         std::span<const int32_t> predicted = {});

  /// A story's label, and its predicted class.
  std::pair<int32_t, int32_t> answer(size_t story) const { return {stories_[story].label, stories_[story].predicted}; }

  Scores all() const;
  /// Counts story i `times[i]` times, as a resample does. Leaves out the confusion matrix.
  Scores weighted(std::span<const int32_t> times) const;

 private:
  struct Story {
    int32_t label;
    int32_t predicted;
    int32_t bin;
    double confidence;
    double loss;
    double brier;
  };
  struct Ranked {
    int32_t story;
    /// Whether the story belongs to the class.
    bool is_positive;
    /// The next story is less likely to be of the class.
    bool ends_tie;
  };

  /// Fills in a class's ranking scores: AUC, average precision and precision at k. Returns the number of stories.
  static int64_t rank(std::span<const Ranked> order, std::span<const int32_t> times, ClassScores& scores);
  ClassScores rank_within_folds(std::span<const Ranked> order, std::span<const int32_t> times) const;

  std::vector<Story> stories_;
  /// For each class: fold by fold, from the likeliest story down.
  std::vector<std::vector<Ranked>> orders_;
  std::vector<size_t> fold_sizes_;
};

}  // namespace hearsay::metrics
