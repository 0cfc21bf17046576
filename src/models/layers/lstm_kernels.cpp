#include "models/layers/lstm_kernels.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/layers/lstm_kernels.cpp"
#include <hwy/foreach_target.h>
// These follow foreach_target.h, which includes this file again for each target.
#include <hwy/contrib/math/math-inl.h>

#include "models/layers/panels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearsay::models::HWY_NAMESPACE {
namespace {

/// The right side of a product, packed once for all the steps.
class Factor {
 public:
  Factor(const Matrix& b, int64_t rows, int64_t columns)
      : values_(hwy::AllocateAligned<float>(rows * hwy::RoundUpTo(columns, kPanelWidth))) {
    for (int64_t column = 0; column < columns; column += kPanelWidth) {
      auto* values = reinterpret_cast<float (*)[kPanelWidth]>(values_.get() + column * rows);
      panels_.push_back({0, rows, column, std::min(kPanelWidth, columns - column), values});
      pack(b, panels_.back());
    }
  }

  void multiply(const Matrix& a, const Matrix& c, int64_t rows) const {
    for (const Panel& panel : panels_) multiply_panel(a, panel, nullptr, c, 0, rows);
  }

 private:
  hwy::AlignedFreeUniquePtr<float[]> values_;
  std::vector<Panel> panels_;
};

HWY_INLINE Vector sigmoid(Vector x) {
  const Floats d;
  // Exp is defined only up to about 100.
  const Vector power = hn::Exp(d, hn::Min(hn::Set(d, 80), hn::Neg(x)));
  return hn::Div(hn::Set(d, 1), hn::Add(hn::Set(d, 1), power));
}

HWY_INLINE Vector squash(Vector x) {
  const Vector half = sigmoid(hn::Add(x, x));
  return hn::Sub(hn::Add(half, half), hn::Set(Floats(), 1));
}

void open_gates(float* gates, const float* old_cell, float* cell, float* state, int64_t units) {
  const Floats d;
  for (int64_t j = 0; j < units; j += kLanes) {
    const size_t lanes = units - j;
    Vector gate[4];
    HWY_UNROLL(4)
    for (int64_t g = 0; g < 4; ++g) {
      const Vector sum = hn::LoadN(d, gates + g * units + j, lanes);
      gate[g] = g == 2 ? squash(sum) : sigmoid(sum);
    }
    HWY_UNROLL(4)
    for (int64_t g = 0; g < 4; ++g) hn::StoreN(gate[g], d, gates + g * units + j, lanes);
    hn::StoreN(hn::MulAdd(gate[1], hn::LoadN(d, old_cell + j, lanes), hn::Mul(gate[0], gate[2])), d, cell + j, lanes);
  }
  // In a loop of its own, since the processor cannot overlap a chain of two exponentials with the next.
  for (int64_t j = 0; j < units; j += kLanes) {
    const size_t lanes = units - j;
    const Vector shown = squash(hn::LoadN(d, cell + j, lanes));
    hn::StoreN(hn::Mul(hn::LoadN(d, gates + 3 * units + j, lanes), shown), d, state + j, lanes);
  }
}

/// A state's gradient comes from above and from the next step. `of_cell` moves one step back.
void back_through_gates(float* gates, const float* old_cell, const float* cell, const float* from_above,
                        const float* from_next, float* of_cell, int64_t units) {
  const Floats d;
  for (int64_t j = 0; j < units; j += kLanes) {
    const size_t lanes = units - j;
    const auto load = [&](const float* row) HWY_ATTR { return hn::LoadN(d, row + j, lanes); };
    const auto store = [&](Vector value, float* row) HWY_ATTR { hn::StoreN(value, d, row + j, lanes); };
    const auto sigmoid_slope = [](Vector y) HWY_ATTR { return hn::NegMulAdd(y, y, y); };
    const auto squash_slope = [&](Vector y) HWY_ATTR { return hn::NegMulAdd(y, y, hn::Set(d, 1)); };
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
  }
}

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
    for (int64_t i = begin; i < end; ++i) {
      float* old_cell = pass.cells + (first + i) * units;
      open_gates(pass.gates + (first + i) * 4 * units, old_cell, old_cell + pass.sequences * units, state(step, i),
                 units);
    }
  }
}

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

HWY_EXPORT(run_forward);
HWY_EXPORT(run_backward);

void lstm_forward(const LstmPass& pass, const float* inputs, float* states, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(run_forward)(pass, inputs, states, begin, end);
}

void lstm_backward(const LstmPass& pass, const float* of_states, float* of_inputs, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(run_backward)(pass, of_states, of_inputs, begin, end);
}

}  // namespace hearsay::models
#endif
