#include "models/layers/pool_windows.h"

#include <c10/util/accumulate.h>

#include "models/layers/derivative.h"
#include "models/layers/elements.h"
#include "models/layers/matmul.h"
#include "models/layers/window_kernels.h"

namespace hearsay::models {
namespace {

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

}  // namespace

// Each distinct word is projected once, and a window adds its words' projections. Only the best window of each filter
// and text has a gradient, so the backward pass needs no matrix product.
at::Tensor pool_windows(const Texts& texts, const at::Tensor& taps, const std::vector<int64_t>& widths) {
  const at::Tensor words = texts.words.contiguous();
  const auto windows = [tokens = texts.tokens.contiguous(), widths,
                        filters = taps.size(0) / c10::sum_integers(widths)] {
    return Windows{tokens.const_data_ptr<int32_t>(), tokens.size(0), tokens.size(1), widths, filters};
  };
  const at::Tensor maxima = words.new_empty({texts.tokens.size(0), std::ssize(widths) * windows().filters});
  const at::Tensor best = words.new_empty(maxima.sizes());
  find_best_windows(windows(), models::matmul(words, taps.t()).const_data_ptr<float>(), maxima.data_ptr<float>(),
                    best.data_ptr<float>());
  return with_derivative(maxima, {words, taps}, [=](const at::Tensor& of_maxima) {
    std::vector gradients{words.new_zeros(words.sizes()), taps.new_zeros(taps.sizes())};
    back_through_windows(windows(), best.const_data_ptr<float>(), of_maxima.const_data_ptr<float>(),
                         {words.const_data_ptr<float>(), gradients[0].data_ptr<float>(), words.size(0)},
                         {taps.const_data_ptr<float>(), gradients[1].data_ptr<float>(), taps.size(0)}, words.size(1));
    return gradients;
  });
}

at::Tensor pool_windows_by_element(const Texts& texts, const at::Tensor& taps, const std::vector<int64_t>& widths) {
  const at::Tensor projected = texts.words.mm(taps.t()).to(at::kFloat).contiguous();
  const at::Tensor tokens = texts.tokens.contiguous();
  const int64_t filters = taps.size(0) / c10::sum_integers(widths);
  const at::Tensor maxima = projected.new_empty({tokens.size(0), std::ssize(widths) * filters});
  const at::Tensor starts = tokens.new_empty(maxima.sizes());
  for_each_width(tokens, taps.size(0), widths, [&](const WindowView& view) {
    return BestWindow{view, projected.const_data_ptr<float>(), maxima.data_ptr<float>(), starts.data_ptr<int32_t>()};
  });
  return with_derivative(maxima, projected, [=, shape = projected.sizes().vec()](const at::Tensor& of_maxima) {
    const at::Tensor of_projected = of_maxima.new_zeros(shape);
    for_each_width(tokens, shape[1], widths, [&](const WindowView& view) {
      return WindowGradient{view, of_maxima.const_data_ptr<float>(), starts.const_data_ptr<int32_t>(),
                            of_projected.data_ptr<float>()};
    });
    return std::vector{of_projected};
  });
}

}  // namespace hearsay::models
