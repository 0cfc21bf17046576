#pragma once

#include "metrics/scores.h"

namespace hearsay::metrics {

/// Sorts the stories once, so that each resample of them is scored in one pass.
class Scorer {
 public:
  /// Without `predicted`, each story's likeliest class is taken.
  Scorer(const Probabilities& probabilities, std::span<const int32_t> labels, std::span<const int32_t> predicted = {});

  Scores all() const;
  /// Counts each story that many times. Leaves out the confusion matrix.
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
  struct Place {
    int32_t story;
    bool is_inside;
    /// The next story is less likely to be of the class.
    bool ends_tie;
  };

  static void rank(std::span<const Place> order, std::span<const int32_t> times, ClassScores& scores);

  std::vector<Story> stories_;
  /// For each class, from the likeliest story down.
  std::vector<std::vector<Place>> orders_;
};

}  // namespace hearsay::metrics
