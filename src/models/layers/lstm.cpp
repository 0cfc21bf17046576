#include "models/layers/lstm.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/lstm.h>
#include <c10/core/GradMode.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

namespace hearsay::models {

at::Tensor lstm_by_aten(const at::Tensor& x, const LstmWeights& weights) {
  const c10::impl::ExcludeDispatchKeyGuard no_autocast(c10::autocast_dispatch_keyset);
  const int64_t in = x.size(2);
  const int64_t units = weights[0].size(1) / 4;
  const int64_t gates = 4 * units;
  // cuDNN wants one buffer: each direction's two matrices, and then each direction's two biases.
  std::vector<at::Tensor> matrices;
  std::vector<at::Tensor> biases;
  for (const at::Tensor& direction : weights) {
    const auto parts = direction.t().split_with_sizes({in, units, 1}, 1);
    matrices.insert(matrices.end(), {parts[0].flatten(), parts[1].flatten()});
    biases.insert(biases.end(), {parts[2].flatten(), direction.new_zeros({gates})});
  }
  matrices.append_range(biases);
  const auto flat = at::cat(matrices).split_with_sizes(
      {gates * in, gates * units, gates * in, gates * units, gates, gates, gates, gates});
  std::vector<at::Tensor> views;
  for (const int first : {0, 2}) {
    views.insert(views.end(), {flat[first].view({gates, in}), flat[first + 1].view({gates, units}), flat[first + 4],
                               flat[first + 5]});
  }
  const at::Tensor start = weights[0].new_zeros({2, x.size(0), units});
  return std::get<0>(at::lstm(x.to(at::kFloat), {start, start}, views, /*has_biases=*/true, /*num_layers=*/1,
                              /*dropout=*/0, c10::GradMode::is_enabled(), /*bidirectional=*/true,
                              /*batch_first=*/true));
}

}  // namespace hearsay::models
