#include "models/layers/lstm.h"

#include <ATen/Parallel.h>
#include <hwy/aligned_allocator.h>

#include <algorithm>

#include "models/layers/derivative.h"
#include "models/layers/matmul.h"

#ifndef HWY_TARGET_INCLUDE
namespace hearsay::models {
namespace {

/// One direction of a BiLstm on the CPU. Its buffers are in the order of its own steps.
struct LstmPass {
  int64_t sequences;
  int64_t length;
  int64_t in;
  int64_t units;
  /// 1 reads from the end.
  int64_t direction;
  float* weights;
  /// [length, sequences, in + units + 1]: what the weights multiply.
  float* operands;
  /// [length, sequences, 4 × units]. The backward pass replaces them with the gradients of their sums.
  float* gates;
  /// [length + 1, sequences, units].
  float* cells;

  /// The row of inputs and states, which are by sequence and then position.
  int64_t place(int64_t step, int64_t sequence) const {
    return sequence * length + (direction == 0 ? step : length - 1 - step);
  }
};

}  // namespace
}  // namespace hearsay::models
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/layers/lstm_cpu.cpp"
#include <hwy/foreach_target.h>
// These follow foreach_target.h, which includes this file again for each target.
#include "base/columns-inl.h"
#include "models/layers/panels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearsay::models::HWY_NAMESPACE {
namespace {

/// The right side of a product, packed once for all the steps.
class Factor {
 public:
  Factor(const Matrix& b, int64_t rows, int64_t columns)
      : values_(hwy::AllocateAligned<float>(rows * hwy::RoundUpTo(columns, kPanelWidth))) {
    for (int64_t i = 0; i * kPanelWidth < columns; ++i) {
      const int64_t column = panel_edge(i, columns);
      auto* values = reinterpret_cast<float (*)[kPanelWidth]>(values_.get() + i * kPanelWidth * rows);
      pack(b, panels_.emplace_back(Panel{0, rows, column, panel_edge(i + 1, columns) - column, values}));
    }
  }

  void multiply(const Matrix& a, const Matrix& c, int64_t rows) const {
    for (const Panel& panel : panels_) multiply_panel(a, panel, nullptr, c, 0, rows);
  }

 private:
  hwy::AlignedFreeUniquePtr<float[]> values_;
  std::vector<Panel> panels_;
};

/// tanh, to within 1e-6, by the seventh step of Lambert's continued fraction on x / 2 and the rule for a double angle.
/// It takes half the instructions of an exponential.
HWY_INLINE Vector squash(Vector x) {
  const Floats d;
  const Vector half = hn::Mul(hn::Set(d, 0.5), hn::Clamp(x, hn::Set(d, -9), hn::Set(d, 9)));
  const Vector square = hn::Mul(half, half);
  const auto next = [&](Vector sum, float term) HWY_ATTR { return hn::MulAdd(sum, square, hn::Set(d, term)); };
  const Vector p = hn::Mul(half, next(next(hn::Add(square, hn::Set(d, 378)), 17325), 135135));
  const Vector q = next(next(next(hn::Set(d, 28), 3150), 62370), 135135);
  return hn::Div(hn::Mul(hn::Add(p, p), q), hn::MulAdd(p, p, hn::Mul(q, q)));
}

HWY_INLINE Vector sigmoid(Vector x) {
  const Vector half = hn::Set(Floats(), 0.5);
  return hn::MulAdd(half, squash(hn::Mul(half, x)), half);
}

void open_gates(float* gates, const float* old_cell, float* cell, int64_t units) {
  for_each_vector(units, [&](auto load, auto store) HWY_ATTR {
    const Vector input = sigmoid(load(gates));
    const Vector forget = sigmoid(load(gates + units));
    const Vector fresh = squash(load(gates + 2 * units));
    const Vector output = sigmoid(load(gates + 3 * units));
    store(input, gates);
    store(forget, gates + units);
    store(fresh, gates + 2 * units);
    store(output, gates + 3 * units);
    store(hn::MulAdd(forget, load(old_cell), hn::Mul(input, fresh)), cell);
  });
}

void show_cell(const float* gates, const float* cell, float* state, int64_t units) {
  for_each_vector(units, [&](auto load, auto store)
                             HWY_ATTR { store(hn::Mul(load(gates + 3 * units), squash(load(cell))), state); });
}

/// A state's gradient comes from above and from the next step. `of_cell` moves one step back.
void back_through_gates(float* gates, const float* old_cell, const float* cell, const float* from_above,
                        const float* from_next, float* of_cell, int64_t units) {
  for_each_vector(units, [&](auto load, auto store) HWY_ATTR {
    const auto sigmoid_slope = [](Vector y) HWY_ATTR { return hn::NegMulAdd(y, y, y); };
    const auto squash_slope = [](Vector y) HWY_ATTR { return hn::NegMulAdd(y, y, hn::Set(Floats(), 1)); };
    const Vector input = load(gates);
    const Vector forget = load(gates + units);
    const Vector fresh = load(gates + 2 * units);
    const Vector output = load(gates + 3 * units);
    const Vector shown = squash(load(cell));
    const Vector of_state = hn::Add(load(from_above), load(from_next));
    const Vector total = hn::MulAdd(hn::Mul(of_state, output), squash_slope(shown), load(of_cell));
    store(hn::Mul(hn::Mul(total, fresh), sigmoid_slope(input)), gates);
    store(hn::Mul(hn::Mul(total, load(old_cell)), sigmoid_slope(forget)), gates + units);
    store(hn::Mul(hn::Mul(total, input), squash_slope(fresh)), gates + 2 * units);
    store(hn::Mul(hn::Mul(of_state, shown), sigmoid_slope(output)), gates + 3 * units);
    store(hn::Mul(total, forget), of_cell);
  });
}

/// Takes the sequences [begin, end). States are 2 × units wide, with a half for each direction.
void run_forward(const LstmPass& pass, const float* inputs, float* states, int64_t begin, int64_t end) {
  const int64_t units = pass.units;
  const int64_t depth = pass.in + units + 1;
  const Factor weights({pass.weights, 4 * units}, depth, 4 * units);
  const auto state = [&](int64_t step, int64_t i) {
    return states + (2 * pass.place(step, i) + pass.direction) * units;
  };
  std::fill(pass.cells + begin * units, pass.cells + end * units, 0);
  for (int64_t step = 0; step < pass.length; ++step) {
    const int64_t first = step * pass.sequences;
    for (int64_t i = begin; i < end; ++i) {
      float* next = std::copy_n(inputs + pass.place(step, i) * pass.in, pass.in, pass.operands + (first + i) * depth);
      *(step == 0 ? std::fill_n(next, units, 0) : std::copy_n(state(step - 1, i), units, next)) = 1;
    }
    weights.multiply({pass.operands + (first + begin) * depth, depth},
                     {pass.gates + (first + begin) * 4 * units, 4 * units}, end - begin);
    // Two loops, so that no long chain of instructions holds the processor up.
    float* cells = pass.cells + (first + pass.sequences) * units;
    for (int64_t i = begin; i < end; ++i)
      open_gates(pass.gates + (first + i) * 4 * units, pass.cells + (first + i) * units, cells + i * units, units);
    for (int64_t i = begin; i < end; ++i)
      show_cell(pass.gates + (first + i) * 4 * units, cells + i * units, state(step, i), units);
  }
}

/// `of_inputs` may be null.
void run_backward(const LstmPass& pass, const float* of_states, float* of_inputs, int64_t begin, int64_t end) {
  const int64_t units = pass.units;
  const int64_t in = of_inputs != nullptr ? pass.in : 0;
  const int64_t width = in + units;
  const Factor weights({pass.weights + (pass.in - in) * 4 * units, 1, 4 * units}, 4 * units, width);
  std::vector<float> of_operands((end - begin) * width);
  std::vector<float> of_cells((end - begin) * units);
  for (int64_t step = pass.length - 1; step >= 0; --step) {
    const int64_t first = step * pass.sequences;
    for (int64_t i = begin; i < end; ++i) {
      const float* old_cell = pass.cells + (first + i) * units;
      back_through_gates(pass.gates + (first + i) * 4 * units, old_cell, old_cell + pass.sequences * units,
                         of_states + (2 * pass.place(step, i) + pass.direction) * units,
                         &of_operands[(i - begin) * width + in], &of_cells[(i - begin) * units], units);
    }
    if (step == 0 && in == 0) break;
    weights.multiply({pass.gates + (first + begin) * 4 * units, 4 * units}, {of_operands.data(), width}, end - begin);
    for (int64_t i = begin; i < end; ++i)
      std::copy_n(&of_operands[(i - begin) * width], in, of_inputs + pass.place(step, i) * in);
  }
}

}  // namespace
}  // namespace hearsay::models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearsay::models {
namespace {

HWY_EXPORT(run_forward);
HWY_EXPORT(run_backward);

/// Calls `work(direction, first sequence, end)`. Each part packs the weights for itself, so no part has only a few
/// sequences.
void in_parts(int64_t sequences, const std::function<void(int64_t, int64_t, int64_t)>& work) {
  const int64_t parts = std::max<int64_t>(1, std::min<int64_t>(at::get_num_threads() / 2, sequences / 6));
  at::parallel_for(0, 2 * parts, 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) work(i % 2, sequences * (i / 2) / parts, sequences * (i / 2 + 1) / parts);
  });
}

}  // namespace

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
    HWY_DYNAMIC_DISPATCH(run_forward)(pass(direction), inputs.const_data_ptr<float>(), states.data_ptr<float>(), begin,
                                      end);
  });

  return with_derivative(states, {x, weights[0], weights[1]}, [=](const at::Tensor& of_states) {
    const at::Tensor of_x = x.requires_grad() ? x.new_empty({2, sequences, length, x.size(2)}) : at::Tensor();
    in_parts(sequences, [&](int64_t direction, int64_t begin, int64_t end) {
      float* own = of_x.defined() ? of_x.data_ptr<float>() + direction * of_x.stride(0) : nullptr;
      HWY_DYNAMIC_DISPATCH(run_backward)(pass(direction), of_states.const_data_ptr<float>(), own, begin, end);
    });
    return std::vector{of_x.defined() ? of_x[0].add_(of_x[1]) : of_x, models::matmul(operands[0].t(), gates[0]),
                       models::matmul(operands[1].t(), gates[1])};
  });
}

}  // namespace hearsay::models
#endif
