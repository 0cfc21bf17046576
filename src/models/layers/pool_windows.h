#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

namespace hearsay::models {

/// A batch of texts, in which each distinct word's vector appears once.
struct Texts {
  static constexpr int32_t kPadding = -1;

  /// [distinct words, width].
  at::Tensor words;
  /// int32 [texts, length]: rows of `words`, after as much padding as fills the length.
  at::Tensor tokens;
};

/// For each width of window and each filter, the maximum of the convolution over the zero-padded text: [texts, widths ×
/// filters]. `taps` is [Σ widths × filters, word width], by window, then place in the window, then filter.
///
/// With AVX2, an epoch of `glan` takes 12 times as long by at::conv1d, and 1.8 times by pool_windows_by_element().
at::Tensor pool_windows(const Texts& texts, const at::Tensor& taps, const std::vector<int64_t>& widths);
/// The same for a GPU, with a thread for each text and filter. It runs on the CPU too.
at::Tensor pool_windows_by_element(const Texts& texts, const at::Tensor& taps, const std::vector<int64_t>& widths);

}  // namespace hearsay::models
