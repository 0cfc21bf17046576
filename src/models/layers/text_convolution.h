#pragma once

#include <ATen/core/Tensor.h>

#include <string>
#include <vector>

#include "models/parameters.h"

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
at::Tensor pool_windows(const Texts& texts, const at::Tensor& taps, const std::vector<int64_t>& widths);
/// The same in a thread for each text and filter, as a GPU wants it. It runs on the CPU too.
at::Tensor pool_windows_by_element(const Texts& texts, const at::Tensor& taps, const std::vector<int64_t>& widths);

/// Convolutions of several widths, ReLU, and the maximum over time.
class TextConvolution {
 public:
  TextConvolution(Parameters& parameters, const std::string& name, int64_t word_width, std::vector<int64_t> widths,
                  int64_t filters);

  at::Tensor operator()(const Texts& texts) const;

 private:
  std::vector<int64_t> widths_;
  at::Tensor taps_;
  at::Tensor bias_;
};

}  // namespace hearsay::models
