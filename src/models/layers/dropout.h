#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>

namespace hearsay::models {

/// Dropout whose masks follow from a random key for each row, and so do not depend on the other rows of a batch.
struct Dropout {
  /// int64, one for each row.
  at::Tensor keys;
  /// 0 outside training.
  double rate;

  /// Each use of the same keys has its own `site`.
  at::Tensor operator()(const at::Tensor& x, uint64_t site) const;
};

}  // namespace hearsay::models
