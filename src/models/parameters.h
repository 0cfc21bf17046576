#pragma once

#include <ATen/core/Tensor.h>

#include <string>
#include <utility>
#include <vector>

#include "base/random.h"
#include "checkpoint/state_dict.h"

namespace hearsay::models {

/// A model's dense weights. They lie in one flat buffer, and so do their gradients, for one all-reduce and one
/// optimiser step.
class Parameters {
 public:
  Parameters(int64_t seed, at::Device device) : random_(seed, base::Purpose::kWeights), device_(device) {}

  /// Uniform in ±bound, keyed by its name.
  at::Tensor add(const std::string& name, at::IntArrayRef shape, double bound);
  /// Moves the tensors that add() returned into the flat buffer. Call it once, after the last of them.
  void seal();

  const std::vector<std::pair<std::string, at::Tensor>>& named() const { return named_; }
  const at::Tensor& values() const { return values_; }
  /// The backward pass adds to it.
  const at::Tensor& gradients() const { return gradients_; }

  void persist(checkpoint::Archive& archive) const;

 private:
  base::Random random_;
  at::Device device_;
  std::vector<std::pair<std::string, at::Tensor>> named_;
  at::Tensor values_;
  at::Tensor gradients_;
};

}  // namespace hearsay::models
