#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>

#include "base/random.h"

namespace hearsay::models {

/// Whether dropout keeps a column of the row with this key. A draw serves four columns.
HEARSAY_SHARED bool survives(uint64_t key, uint64_t site, int64_t column, uint32_t threshold) {
  const uint64_t bits = base::mix(key + ((site << 32) + static_cast<uint64_t>(column / 4)) * base::Random::kStride);
  return (bits >> (16 * (column % 4)) & 0xffff) >= threshold;
}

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
