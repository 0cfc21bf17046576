#pragma once

#include <ATen/core/Tensor.h>

#include <span>
#include <vector>

namespace hearsay::models {

/// Weighted sums of rows: a sparse matrix, kept by bag and by row so that both passes only gather.
struct Bags {
  struct Entry {
    int32_t bag;
    int32_t row;
    float weight;
  };

  /// Tensors on the CPU, for sum().
  static std::vector<at::Tensor> pack(std::span<const Entry> entries, int64_t bags, int64_t rows);
  /// [bags, width], from `rows` of [rows, width].
  static at::Tensor sum(const at::Tensor& rows, std::span<const at::Tensor> packed);
};

}  // namespace hearsay::models
