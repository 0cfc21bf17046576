#pragma once

#include <c10/util/accumulate.h>

#include "models/layers/linear.h"
#include "models/layers/pool_windows.h"

namespace hearsay::models {

/// Convolutions of several widths, ReLU, and the maximum over time.
class TextConvolution : public Layer {
 public:
  TextConvolution(Scope scope, int64_t word_width, std::vector<int64_t> widths, int64_t filters)
      : Layer(std::move(scope)), widths_(std::move(widths)) {
    const int64_t taps = c10::sum_integers(widths_);
    const int64_t mean_width = taps / std::ssize(widths_);
    taps_ = add_parameter("taps", {taps * filters, word_width}, glorot(mean_width * word_width, mean_width * filters));
    bias_ = add_parameter("bias", {std::ssize(widths_) * filters}, 0);
  }

  at::Tensor forward(const Texts& texts) const {
    const bool in_float32_on_cpu =
        taps_.is_cpu() && c10::impl::tls_is_dispatch_key_excluded(c10::DispatchKey::AutocastCPU);
    return (in_float32_on_cpu ? pool_windows : pool_windows_by_element)(texts, taps_, widths_).add(bias_).relu();
  }

 private:
  std::vector<int64_t> widths_;
  at::Tensor taps_;
  at::Tensor bias_;
};

}  // namespace hearsay::models
