#pragma once

#include <ATen/core/Tensor.h>

namespace hearsay::models {

/// Scaled dot-product attention, averaged over the queries. Heads come last, so that a vector register holds many.
struct MeanAttention {
  /// [stories, queries, key width, heads].
  at::Tensor queries;
  /// [stories, slots, key width + value width, heads].
  at::Tensor keys_values;
  /// int64 [stories]: how many of the first slots are taken. With none the result is 0.
  at::Tensor taken;

  /// [stories, value width, heads].
  at::Tensor operator()() const { return queries.is_cpu() ? on_cpu() : on_any_device(); }
  at::Tensor on_any_device() const;
  /// With AVX2, an epoch of `somps` takes 34% longer by on_any_device() than by this kernel.
  at::Tensor on_cpu() const;
};

}  // namespace hearsay::models
