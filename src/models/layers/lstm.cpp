#include "models/layers/lstm.h"

#include <ATen/Parallel.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/lstm_cell.h>
#include <ATen/ops/stack.h>

#include <cmath>

#include "models/layers/derivative.h"
#include "models/layers/lstm_kernels.h"
#include "models/layers/matmul.h"

namespace hearsay::models {
namespace {

/// Calls `work(direction, first sequence, end)`. Each part packs the weights for itself, so none is made small.
void in_parts(int64_t sequences, const std::function<void(int64_t, int64_t, int64_t)>& work) {
  const int64_t parts = std::max<int64_t>(1, std::min<int64_t>(at::get_num_threads() / 2, sequences / 6));
  at::parallel_for(0, 2 * parts, 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) work(i % 2, sequences * (i / 2) / parts, sequences * (i / 2 + 1) / parts);
  });
}

}  // namespace

BiLstm::BiLstm(Parameters& parameters, const std::string& name, int64_t in, int64_t units)
    : units_(units),
      weights_{parameters.add(name + ".forward", {in + units + 1, 4 * units}, 1 / std::sqrt(units)),
               parameters.add(name + ".backward", {in + units + 1, 4 * units}, 1 / std::sqrt(units))} {}

at::Tensor BiLstm::on_any_device(const at::Tensor& x) const {
  const auto inputs = x.unbind(1);
  std::vector<at::Tensor> directions;
  for (const at::Tensor& weights : weights_) {
    const auto parts = weights.t().split_with_sizes({x.size(2), units_, 1}, 1);
    const at::Tensor bias = parts[2].flatten();
    const at::Tensor no_bias = bias.new_zeros(bias.sizes());
    at::Tensor state = x.new_zeros({x.size(0), units_});
    at::Tensor cell = state;
    std::vector<at::Tensor> states(inputs.size());
    for (size_t step = 0; step < inputs.size(); ++step) {
      const size_t place = directions.empty() ? step : inputs.size() - 1 - step;
      std::tie(state, cell) = at::lstm_cell(inputs[place], {state, cell}, parts[0], parts[1], bias, no_bias);
      states[place] = state;
    }
    directions.push_back(at::stack(states, 1));
  }
  return at::cat(directions, 2);
}

at::Tensor BiLstm::on_cpu(const at::Tensor& x) const {
  const int64_t sequences = x.size(0);
  const int64_t length = x.size(1);
  const at::Tensor operands = x.new_empty({2, length * sequences, weights_[0].size(0)});
  const at::Tensor gates = x.new_empty({2, length * sequences, 4 * units_});
  const at::Tensor cells = x.new_empty({2, (length + 1) * sequences, units_});
  const auto pass = [=, in = x.size(2), units = units_, weights = weights_](int64_t direction) {
    const auto part = [&](const at::Tensor& both) { return both.data_ptr<float>() + direction * both.stride(0); };
    return LstmPass{sequences,      length,      in,         units, direction, weights[direction].data_ptr<float>(),
                    part(operands), part(gates), part(cells)};
  };

  const at::Tensor inputs = x.detach().contiguous();
  const at::Tensor states = x.new_empty({sequences, length, 2 * units_});
  in_parts(sequences, [&](int64_t direction, int64_t begin, int64_t end) {
    lstm_forward(pass(direction), inputs.const_data_ptr<float>(), states.data_ptr<float>(), begin, end);
  });

  return with_derivative(states, {x, weights_[0], weights_[1]}, [=](const at::Tensor& of_states) {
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
