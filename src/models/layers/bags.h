#pragma once

#include <ATen/core/Tensor.h>

#include <span>

#include "models/batch.h"

namespace hearsay::models {

/// Weighted sums of rows, like torch.nn.EmbeddingBag. The sparse matrix is kept both by bag and by row, so that the
/// backward pass too only gathers.
struct Bags {
  struct Entry {
    int32_t bag;
    int32_t row;
    float weight;
  };

  /// The inputs that sum() finds in a batch.
  static Tensors pack(std::span<const Entry> entries, int64_t bags, int64_t rows);
  /// [bags, width], from `rows` of [rows, width].
  static at::Tensor sum(const at::Tensor& rows, const Batch& batch);
};

}  // namespace hearsay::models
