#pragma once

#include <cstdint>
#include <span>

namespace hearsay::train {

/// A step of Adam on rows of a table and of its two moments, in place on the CPU. With AVX2, an epoch of `somps`
/// takes 10% longer if the rows are gathered for LibTorch's fused Adam, and then put back.
struct AdamRows {
  float* values;
  float* first;
  float* second;
  int64_t width;
  /// An L2 penalty, which is added to the gradient, and the factor by which AdamW shrinks the values.
  float weight_decay;
  float shrink;
  /// The gradient's share in each moment.
  float first_share;
  float second_share;
  /// These two include the corrections for the moments' start at 0.
  float rate;
  float second_scale;
  float epsilon;

  void step(std::span<const int64_t> rows, const float* gradients) const;
};

}  // namespace hearsay::train
