#include "models/layers/attention_kernels.h"

#include <cmath>
#include <vector>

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

/// A vector's worth of heads, in arrays whose rows hold all heads.
struct Heads {
  int64_t first;
  int64_t all;

  HWY_INLINE Vector get(const float* array, int64_t row) const {
    return hn::LoadN(Floats(), array + row * all + first, all - first);
  }
  HWY_INLINE void set(float* array, int64_t row, Vector value) const {
    hn::StoreN(value, Floats(), array + row * all + first, all - first);
  }
  /// The sum of products of `count` rows of each.
  HWY_INLINE Vector dot(const float* a, int64_t a_row, const float* b, int64_t b_row, int64_t count) const {
    Vector sum = hn::Zero(Floats());
    for (int64_t i = 0; i < count; ++i) sum = hn::MulAdd(get(a, a_row + i), get(b, b_row + i), sum);
    return sum;
  }
  /// `count` rows of y gain the factor times those of x.
  HWY_INLINE void add(float* y, int64_t y_row, Vector factor, const float* x, int64_t x_row, int64_t count) const {
    for (int64_t i = 0; i < count; ++i) set(y, y_row + i, hn::MulAdd(factor, get(x, x_row + i), get(y, y_row + i)));
  }
};

HWY_INLINE Vector mean_weight(const Attention& a, const Heads& heads, int64_t seat) {
  Vector sum = hn::Zero(Floats());
  for (int64_t query = 0; query < a.length; ++query) sum = hn::Add(sum, heads.get(a.weights, query * a.taken + seat));
  return sum;
}

void run_forward(const Attention a, float* result) {
  const Floats d;
  const int64_t width = a.key_width + a.value_width;
  const Vector scale = hn::Set(d, 1 / std::sqrt(static_cast<float>(a.key_width)));
  for (Heads heads{0, a.heads}; heads.first < a.heads; heads.first += kLanes) {
    for (int64_t query = 0; query < a.length; ++query) {
      const int64_t first = query * a.taken;
      Vector peak = hn::Set(d, hwy::LowestValue<float>());
      for (int64_t seat = 0; seat < a.taken; ++seat) {
        const Vector logit = heads.dot(a.queries, query * a.key_width, a.keys_values, seat * width, a.key_width);
        heads.set(a.weights, first + seat, logit);
        peak = hn::Max(peak, logit);
      }
      Vector total = hn::Zero(d);
      for (int64_t row = first; row < first + a.taken; ++row) {
        const Vector power = hn::Exp(d, hn::Mul(scale, hn::Sub(heads.get(a.weights, row), peak)));
        heads.set(a.weights, row, power);
        total = hn::Add(total, power);
      }
      const Vector share = hn::Div(hn::Set(d, 1 / static_cast<float>(a.length)), total);
      for (int64_t row = first; row < first + a.taken; ++row)
        heads.set(a.weights, row, hn::Mul(share, heads.get(a.weights, row)));
    }
    for (int64_t seat = 0; seat < a.taken; ++seat)
      heads.add(result, 0, mean_weight(a, heads, seat), a.keys_values, seat * width + a.key_width, a.value_width);
  }
}

void run_backward(const Attention a, const float* of_result, float* of_queries, float* of_keys_values) {
  const Floats d;
  const int64_t width = a.key_width + a.value_width;
  const Vector scale = hn::Set(d, 1 / std::sqrt(static_cast<float>(a.key_width)));
  // Through the mean, every query's weight of a seat has the same gradient.
  std::vector<float> of_weights(a.taken * a.heads);
  for (Heads heads{0, a.heads}; heads.first < a.heads; heads.first += kLanes) {
    for (int64_t seat = 0; seat < a.taken; ++seat) {
      const int64_t values = seat * width + a.key_width;
      heads.set(of_weights.data(), seat, heads.dot(of_result, 0, a.keys_values, values, a.value_width));
      heads.add(of_keys_values, values, mean_weight(a, heads, seat), of_result, 0, a.value_width);
    }
    for (int64_t query = 0; query < a.length; ++query) {
      const int64_t first = query * a.taken;
      const Vector expected =
          hn::Mul(hn::Set(d, static_cast<float>(a.length)), heads.dot(a.weights, first, of_weights.data(), 0, a.taken));
      for (int64_t seat = 0; seat < a.taken; ++seat) {
        const Vector of_logit = hn::Mul(hn::Mul(scale, heads.get(a.weights, first + seat)),
                                        hn::Sub(heads.get(of_weights.data(), seat), expected));
        heads.add(of_queries, query * a.key_width, of_logit, a.keys_values, seat * width, a.key_width);
        heads.add(of_keys_values, seat * width, of_logit, a.queries, query * a.key_width, a.key_width);
      }
    }
  }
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
