#pragma once

#include <ATen/core/Tensor.h>

#include <limits>

namespace hearsay::models {

/// Packed rows that each belong to one of `count` owners, such as the replies of a batch's stories.
struct Segments {
  at::Tensor owners;
  int64_t count;

  /// Each row's copy of its owner's value.
  at::Tensor broadcast(const at::Tensor& of_owners) const { return of_owners.index_select(0, owners); }

  /// Each owner's sum over its rows.
  at::Tensor sum(const at::Tensor& rows) const {
    return rows.new_zeros({count, rows.size(1)}).index_add(0, owners, rows);
  }

  /// A softmax over each owner's rows, for each column.
  at::Tensor softmax(const at::Tensor& logits) const {
    const at::Tensor peaks = logits.new_full({count, logits.size(1)}, -std::numeric_limits<float>::infinity());
    peaks.scatter_reduce_(0, owners.unsqueeze(1).expand_as(logits), logits.detach(), "amax");
    const at::Tensor powers = logits.sub(broadcast(peaks)).exp();
    return powers.div(broadcast(sum(powers)));
  }
};

}  // namespace hearsay::models
