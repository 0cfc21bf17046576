#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "checkpoint/state_dict.h"

namespace hearsay::models::best {

/// Adds up opinions, each a score for every class, into logits. An opinion has one weight, which is never negative:
/// with few events, a learner that is wrong on those held out is no evidence that its opposite is right.
class Stacker {
 public:
  /// The fit is drawn toward these weights, and toward no bias.
  Stacker(std::vector<double> weights, int64_t classes);

  /// `opinions` goes by story, opinion and class. It minimises the weighted cross-entropy.
  void fit(std::span<const double> opinions, std::span<const int32_t> labels, std::span<const double> weights);
  std::vector<double> logits(std::span<const double> opinions) const;
  void persist(checkpoint::Archive& archive, const std::string& name) { archive.reals(name, parameters_); }

 private:
  struct Slopes;
  void add_story(Slopes& slopes, std::span<const double> opinions, int32_t label, double weight) const;
  std::vector<double> newton_step(const Slopes& slopes) const;

  size_t opinions_;
  size_t classes_;
  /// A weight for each opinion, then a bias for each class.
  std::vector<double> parameters_;
};

}  // namespace hearsay::models::best
