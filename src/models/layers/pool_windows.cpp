#include "models/layers/pool_windows.h"

#include <c10/util/accumulate.h>

#include "models/layers/derivative.h"
#include "models/layers/elements.h"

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
