#include "models/layers/text_convolution.h"

#include <c10/core/impl/LocalDispatchKeySet.h>
#include <c10/util/accumulate.h>

#include "models/layers/linear.h"

namespace hearsay::models {

TextConvolution::TextConvolution(Parameters& parameters, const std::string& name, int64_t word_width,
                                 std::vector<int64_t> widths, int64_t filters)
    : widths_(std::move(widths)) {
  const int64_t taps = c10::sum_integers(widths_);
  const int64_t mean_width = taps / std::ssize(widths_);
  taps_ = parameters.add(name + ".taps", {taps * filters, word_width},
                         glorot(mean_width * word_width, mean_width * filters));
  bias_ = parameters.add(name + ".bias", {std::ssize(widths_) * filters}, 0);
}

at::Tensor TextConvolution::operator()(const Texts& texts) const {
  const bool in_float32_on_cpu =
      taps_.is_cpu() && c10::impl::tls_is_dispatch_key_excluded(c10::DispatchKey::AutocastCPU);
  return (in_float32_on_cpu ? pool_windows : pool_windows_by_element)(texts, taps_, widths_).add(bias_).relu();
}

}  // namespace hearsay::models
