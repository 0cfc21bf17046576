#include "models/layers/text_convolution.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/embedding.h>
#include <c10/util/accumulate.h>

#include "models/layers/linear.h"

namespace hearsay::models {

at::Tensor pool_windows_portably(const Texts& texts, const at::Tensor& taps, const std::vector<int64_t>& widths) {
  const int64_t filters = taps.size(0) / c10::sum_integers(widths);
  const at::Tensor projected = at::cat({taps.new_zeros({1, taps.size(1)}), texts.words}).mm(taps.t());
  const auto by_tap = at::embedding(projected, texts.tokens.add(1), 0).split(filters, 2);
  auto tap = by_tap.begin();
  std::vector<at::Tensor> maxima;
  for (const int64_t width : widths) {
    const int64_t windows = texts.tokens.size(1) - width + 1;
    at::Tensor sums = (tap++)->narrow(1, 0, windows);
    for (int64_t place = 1; place < width; ++place) sums = sums.add((tap++)->narrow(1, place, windows));
    maxima.push_back(std::get<0>(sums.max(1)));
  }
  return at::cat(maxima, 1);
}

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
  return (taps_.is_cpu() ? pool_windows : pool_windows_portably)(texts, taps_, widths_).add(bias_).relu();
}

}  // namespace hearsay::models
