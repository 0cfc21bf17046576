#pragma once

#include <ATen/core/Tensor.h>

#include <algorithm>
#include <vector>

#include "base/tensors.h"

namespace hearsay::models {

/// The sizes that batches are padded to. They only grow, so that in time every batch has one shape.
struct PaddedShape {
  int64_t stories = 0;
  /// By lookup.
  std::vector<int64_t> rows;
  /// Any others, which are the model's own.
  std::vector<int64_t> sizes;

  bool operator==(const PaddedShape&) const = default;

  /// Leaves some to spare, so that it seldom grows again.
  static int64_t fit(int64_t& size, int64_t needed) { return size = needed > size ? needed + needed / 4 : size; }
};

/// A contiguous CPU tensor, with rows of `filler` added to make `rows`.
template <class T>
at::Tensor extended(const at::Tensor& tensor, int64_t rows, T filler) {
  auto shape = tensor.sizes().vec();
  shape[0] = rows;
  at::Tensor longer = tensor.new_empty(shape);
  const std::span<T> all = base::elements<T>(longer);
  std::fill(std::ranges::copy(base::elements<const T>(tensor), all.begin()).out, all.end(), filler);
  return longer;
}

}  // namespace hearsay::models
