#include "models/layers/lstm.h"

#include <ATen/Parallel.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/lstm.h>
#include <c10/core/GradMode.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

#include "models/layers/derivative.h"
#include "models/layers/lstm_kernels.h"
#include "models/layers/matmul.h"

namespace hearsay::models {
namespace {

/// Calls `work(direction, first sequence, end)`. Each part packs the weights for itself, so no part has only a few
/// sequences.
void in_parts(int64_t sequences, const std::function<void(int64_t, int64_t, int64_t)>& work) {
  const int64_t parts = std::max<int64_t>(1, std::min<int64_t>(at::get_num_threads() / 2, sequences / 6));
  at::parallel_for(0, 2 * parts, 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) work(i % 2, sequences * (i / 2) / parts, sequences * (i / 2 + 1) / parts);
  });
}

}  // namespace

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

at::Tensor lstm_on_cpu(const at::Tensor& x, const LstmWeights& weights) {
  const int64_t units = weights[0].size(1) / 4;
  const int64_t sequences = x.size(0);
  const int64_t length = x.size(1);
  const at::Tensor operands = x.new_empty({2, length * sequences, weights[0].size(0)});
  const at::Tensor gates = x.new_empty({2, length * sequences, 4 * units});
  const at::Tensor cells = x.new_empty({2, (length + 1) * sequences, units});
  const auto pass = [=, in = x.size(2)](int64_t direction) {
    const auto part = [&](const at::Tensor& both) { return both.data_ptr<float>() + direction * both.stride(0); };
    return LstmPass{sequences,      length,      in,         units, direction, weights[direction].data_ptr<float>(),
                    part(operands), part(gates), part(cells)};
  };

  const at::Tensor inputs = x.detach().contiguous();
  const at::Tensor states = x.new_empty({sequences, length, 2 * units});
  in_parts(sequences, [&](int64_t direction, int64_t begin, int64_t end) {
    lstm_forward(pass(direction), inputs.const_data_ptr<float>(), states.data_ptr<float>(), begin, end);
  });

  return with_derivative(states, {x, weights[0], weights[1]}, [=](const at::Tensor& of_states) {
    const at::Tensor of_x = x.requires_grad() ? x.new_empty({2, sequences, length, x.size(2)}) : at::Tensor();
    in_parts(sequences, [&](int64_t direction, int64_t begin, int64_t end) {
      float* own = of_x.defined() ? of_x.data_ptr<float>() + direction * of_x.stride(0) : nullptr;
      lstm_backward(pass(direction), of_states.const_data_ptr<float>(), own, begin, end);
    });
    return std::vector{of_x.defined() ? of_x[0].add_(of_x[1]) : of_x, models::matmul(operands[0].t(), gates[0]),
                       models::matmul(operands[1].t(), gates[1])};
  });
}

}  // namespace hearsay::models
