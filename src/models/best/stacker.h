#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "checkpoint/state_dict.h"

namespace hearsay::models::best {

/// A stacking classifier: the logits are a weighted sum of base scores, each of which has a number for every class.
/// A weight is never negative. With few events, a learner that is wrong on the held-out ones is no evidence that its
/// opposite is right.
class Stacker {
 public:
  /// The fit has a prior that is centred on these weights, and on biases of 0.
  Stacker(std::vector<double> weights, int64_t classes);

  /// `base_scores` is [stories, base scores, classes]. It minimises the weighted cross-entropy.
  void fit(std::span<const double> base_scores, std::span<const int32_t> labels, std::span<const double> weights);
  std::vector<double> logits(std::span<const double> base_scores) const;

  /// A weight for each base score, and then a bias for each class.
  std::vector<double> parameters;

 private:
  struct Derivatives;
  void add_story(Derivatives& derivatives, std::span<const double> base_scores, int32_t label, double weight) const;
  std::vector<double> newton_step(const Derivatives& derivatives) const;

  size_t inputs_;
  size_t classes_;
};

}  // namespace hearsay::models::best
