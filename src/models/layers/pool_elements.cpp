#include <torch/csrc/autograd/custom_function.h>

#include "models/layers/elements.h"
#include "models/layers/text_convolution.h"

namespace hearsay::models {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// Runs `element_for(view)` on the windows of each width.
template <class Make>
void for_each_width(const at::Tensor& tokens, int64_t taps, const std::vector<int64_t>& widths, Make element_for) {
  const int64_t filters = taps / c10::sum_integers(widths);
  WindowView view{.tokens = tokens.const_data_ptr<int32_t>(),
                  .length = tokens.size(1),
                  .filters = filters,
                  .taps = taps,
                  .outputs = std::ssize(widths) * filters};
  for (const int64_t width : widths) {
    view.width = width;
    const int64_t count = tokens.size(0) * filters;
    tokens.is_cpu() ? run_on_host(count, element_for(view)) : run_on_gpu(count, element_for(view));
    view.first_tap += width * filters;
    view.first_output += filters;
  }
}

struct PoolProjections : torch::autograd::Function<PoolProjections> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& projected, const at::Tensor& tokens,
                            const std::vector<int64_t>& widths) {
    const int64_t filters = projected.size(1) / c10::sum_integers(widths);
    at::Tensor maxima = projected.new_empty({tokens.size(0), std::ssize(widths) * filters});
    const at::Tensor starts = tokens.new_empty(maxima.sizes());
    for_each_width(tokens, projected.size(1), widths, [&](const WindowView& view) {
      return BestWindow{view, projected.const_data_ptr<float>(), maxima.data_ptr<float>(), starts.data_ptr<int32_t>()};
    });
    context->save_for_backward({tokens, starts});
    context->saved_data["widths"] = widths;
    context->saved_data["shape"] = projected.sizes().vec();
    return maxima;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor of_maxima = gradients[0].contiguous();
    const at::Tensor of_projected = of_maxima.new_zeros(context->saved_data["shape"].toIntVector());
    for_each_width(saved[0], of_projected.size(1), context->saved_data["widths"].toIntVector(),
                   [&](const WindowView& view) {
                     return WindowGradient{view, of_maxima.const_data_ptr<float>(), saved[1].const_data_ptr<int32_t>(),
                                           of_projected.data_ptr<float>()};
                   });
    return {of_projected, {}, {}};
  }
};

}  // namespace

at::Tensor pool_windows_by_element(const Texts& texts, const at::Tensor& taps, const std::vector<int64_t>& widths) {
  return PoolProjections::apply(texts.words.mm(taps.t()).to(at::kFloat).contiguous(), texts.tokens.contiguous(),
                                widths);
}

}  // namespace hearsay::models
