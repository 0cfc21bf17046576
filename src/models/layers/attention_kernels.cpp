#include "models/layers/attention_kernels.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/layers/attention_kernels.cpp"
#include <hwy/foreach_target.h>
// These follow foreach_target.h, which includes this file again for each target.
#include <hwy/contrib/math/math-inl.h>

#include "base/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearsay::models::HWY_NAMESPACE {
namespace {

using namespace base::HWY_NAMESPACE;

/// Rows of all heads, `step` rows apart.
struct Rows {
  const float* values;
  int64_t first;
  int64_t step = 1;
};

/// A vector's worth of heads. Only the last of them may need masks.
template <bool kWhole>
struct Heads {
  int64_t first;
  int64_t all;

  HWY_INLINE Vector get(const float* array, int64_t row) const {
    const float* from = array + row * all + first;
    return kWhole ? hn::LoadU(Floats(), from) : hn::LoadN(Floats(), from, all - first);
  }
  HWY_INLINE void set(float* array, int64_t row, Vector value) const {
    float* to = array + row * all + first;
    kWhole ? hn::StoreU(value, Floats(), to) : hn::StoreN(value, Floats(), to, all - first);
  }
  HWY_INLINE Vector dot(Rows a, Rows b, int64_t count) const {
    Vector sum = hn::Zero(Floats());
    HWY_UNROLL(4)
    for (int64_t i = 0; i < count; ++i)
      sum = hn::MulAdd(get(a.values, a.first + i * a.step), get(b.values, b.first + i * b.step), sum);
    return sum;
  }
};

template <class Work>
void for_all_heads(int64_t heads, Work work) {
  int64_t first = 0;
  for (; first + int64_t{kLanes} <= heads; first += kLanes) work(Heads<true>{first, heads});
  if (first < heads) work(Heads<false>{first, heads});
}

void run_forward(const Attention a, float* result) {
  const Floats d;
  const int64_t width = a.key_width + a.value_width;
  const int64_t means = a.length * a.taken;
  const float scale = 1 / std::sqrt(static_cast<float>(a.key_width));
  for_all_heads(a.heads, [=](auto heads) HWY_ATTR {
    for (int64_t slot = 0; slot < a.taken; ++slot) heads.set(a.weights, means + slot, hn::Zero(d));
    for (int64_t query = 0; query < a.length; ++query) {
      const int64_t first = query * a.taken;
      Vector peak = hn::Set(d, hwy::LowestValue<float>());
      for (int64_t slot = 0; slot < a.taken; ++slot) {
        const Vector logit = heads.dot({a.queries, query * a.key_width}, {a.keys_values, slot * width}, a.key_width);
        heads.set(a.weights, first + slot, logit);
        peak = hn::Max(peak, logit);
      }
      Vector total = hn::Zero(d);
      for (int64_t row = first; row < first + a.taken; ++row) {
        const Vector power = hn::Exp(d, hn::Mul(hn::Set(d, scale), hn::Sub(heads.get(a.weights, row), peak)));
        heads.set(a.weights, row, power);
        total = hn::Add(total, power);
      }
      const Vector share = hn::Div(hn::Set(d, 1 / static_cast<float>(a.length)), total);
      for (int64_t slot = 0; slot < a.taken; ++slot) {
        const Vector weight = hn::Mul(share, heads.get(a.weights, first + slot));
        heads.set(a.weights, first + slot, weight);
        heads.set(a.weights, means + slot, hn::Add(weight, heads.get(a.weights, means + slot)));
      }
    }
    for (int64_t i = 0; i < a.value_width; ++i)
      heads.set(result, i, heads.dot({a.weights, means}, {a.keys_values, a.key_width + i, width}, a.taken));
  });
}

/// Each row of weights gives way to a gradient: the means to their own, and the others to their logits'.
void run_backward(const Attention a, const float* of_result, float* of_queries, float* of_keys_values) {
  const Floats d;
  const int64_t width = a.key_width + a.value_width;
  const int64_t means = a.length * a.taken;
  const float scale = 1 / std::sqrt(static_cast<float>(a.key_width));
  for_all_heads(a.heads, [=](auto heads) HWY_ATTR {
    for (int64_t slot = 0; slot < a.taken; ++slot) {
      const int64_t values = slot * width + a.key_width;
      const Vector mean = heads.get(a.weights, means + slot);
      for (int64_t i = 0; i < a.value_width; ++i)
        heads.set(of_keys_values, values + i, hn::Mul(mean, heads.get(of_result, i)));
      heads.set(a.weights, means + slot, heads.dot({of_result, 0}, {a.keys_values, values}, a.value_width));
    }
    for (int64_t query = 0; query < a.length; ++query) {
      const int64_t first = query * a.taken;
      const Vector expected =
          hn::Mul(hn::Set(d, static_cast<float>(a.length)), heads.dot({a.weights, first}, {a.weights, means}, a.taken));
      for (int64_t slot = 0; slot < a.taken; ++slot) {
        const Vector weight = hn::Mul(hn::Set(d, scale), heads.get(a.weights, first + slot));
        heads.set(a.weights, first + slot, hn::Mul(weight, hn::Sub(heads.get(a.weights, means + slot), expected)));
      }
      for (int64_t i = 0; i < a.key_width; ++i)
        heads.set(of_queries, query * a.key_width + i,
                  heads.dot({a.weights, first}, {a.keys_values, i, width}, a.taken));
    }
    for (int64_t slot = 0; slot < a.taken; ++slot) {
      for (int64_t i = 0; i < a.key_width; ++i) {
        heads.set(of_keys_values, slot * width + i,
                  heads.dot({a.weights, slot, a.taken}, {a.queries, i, a.key_width}, a.length));
      }
    }
  });
}

}  // namespace
}  // namespace hearsay::models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearsay::models {

HWY_EXPORT(run_forward);
HWY_EXPORT(run_backward);

void attend(const Attention& attention, float* result) { HWY_DYNAMIC_DISPATCH(run_forward)(attention, result); }

void back_through_attention(const Attention& attention, const float* of_result, float* of_queries,
                            float* of_keys_values) {
  HWY_DYNAMIC_DISPATCH(run_backward)(attention, of_result, of_queries, of_keys_values);
}

}  // namespace hearsay::models
#endif
