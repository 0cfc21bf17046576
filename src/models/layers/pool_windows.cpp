#include <torch/csrc/autograd/custom_function.h>

#include "models/layers/matmul.h"
#include "models/layers/text_convolution.h"
#include "models/layers/window_kernels.h"

namespace hearsay::models {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

Windows describe(const at::Tensor& tokens, const at::Tensor& taps, const std::vector<int64_t>& widths) {
  return {tokens.const_data_ptr<int32_t>(), tokens.size(0), tokens.size(1), widths,
          taps.size(0) / c10::sum_integers(widths)};
}

/// Each distinct word is projected once, and a window adds its words' projections. Only the best window of each filter
/// and text has a gradient, so the backward pass needs no matrix product.
struct PoolWindows : torch::autograd::Function<PoolWindows> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& words, const at::Tensor& taps,
                            const at::Tensor& tokens, const std::vector<int64_t>& widths) {
    const Windows windows = describe(tokens, taps, widths);
    at::Tensor maxima = words.new_empty({windows.texts, std::ssize(widths) * windows.filters});
    const at::Tensor best = at::empty_like(maxima);
    find_best_windows(windows, models::matmul(words, taps.t()).const_data_ptr<float>(), maxima.data_ptr<float>(),
                      best.data_ptr<float>());
    context->save_for_backward({words, taps, tokens, best});
    context->saved_data["widths"] = widths;
    return maxima;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor& words = saved[0];
    const at::Tensor& taps = saved[1];
    const at::Tensor of_words = at::zeros_like(words);
    const at::Tensor of_taps = at::zeros_like(taps);
    back_through_windows(describe(saved[2], taps, context->saved_data["widths"].toIntVector()),
                         saved[3].const_data_ptr<float>(), gradients[0].contiguous().const_data_ptr<float>(),
                         {words.const_data_ptr<float>(), of_words.data_ptr<float>(), words.size(0)},
                         {taps.const_data_ptr<float>(), of_taps.data_ptr<float>(), taps.size(0)}, words.size(1));
    return {of_words, of_taps, {}, {}};
  }
};

}  // namespace

at::Tensor pool_windows(const Texts& texts, const at::Tensor& taps, const std::vector<int64_t>& widths) {
  return PoolWindows::apply(texts.words.contiguous(), taps, texts.tokens.contiguous(), widths);
}

}  // namespace hearsay::models
