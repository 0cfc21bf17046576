#pragma once

#include <ATen/core/Tensor.h>

#include <optional>
#include <vector>

namespace hearsay::models {

/// Parameters that have optimiser settings of their own.
struct ParameterGroup {
  std::vector<at::Tensor> parameters;
  /// Multiplies `train.lr`.
  double lr_scale = 1;
  /// Replaces `train.weight_decay`.
  std::optional<double> weight_decay;
};

}  // namespace hearsay::models
