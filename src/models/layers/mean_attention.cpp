#include "models/layers/mean_attention.h"

#include <ATen/Parallel.h>
#include <ATen/ops/arange.h>

#include <cmath>

#include "models/layers/derivative.h"

#ifndef HWY_TARGET_INCLUDE
namespace hearsay::models {
namespace {

/// One story of a MeanAttention on the CPU.
struct Attention {
  int64_t length;
  int64_t taken;
  int64_t key_width;
  int64_t value_width;
  int64_t heads;
  const float* queries;
  const float* keys_values;
  /// [length + 1, taken, heads]: each softmax divided by the length, and then their sum.
  float* weights;
};

}  // namespace
}  // namespace hearsay::models
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/layers/mean_attention.cpp"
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

/// Overwrites each row of weights with a gradient: the means with their own, and the others with their logits'.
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
namespace {

HWY_EXPORT(run_forward);
HWY_EXPORT(run_backward);

float* row(const at::Tensor& tensor, int64_t index) { return tensor.data_ptr<float>() + index * tensor.stride(0); }

void for_each_story(int64_t stories, const std::function<void(int64_t)>& work) {
  at::parallel_for(0, stories, 8, [&](int64_t begin, int64_t end) {
    for (int64_t story = begin; story < end; ++story) work(story);
  });
}

}  // namespace

at::Tensor MeanAttention::on_any_device() const {
  const int64_t width = queries.size(2);
  const auto parts = keys_values.split_with_sizes({width, keys_values.size(2) - width}, 2);
  const at::Tensor empty = at::arange(keys_values.size(1), taken.options()).ge(taken.view({-1, 1, 1}));
  const at::Tensor weights = queries.permute({0, 3, 1, 2})
                                 .matmul(parts[0].permute({0, 3, 2, 1}))
                                 .div(std::sqrt(width))
                                 .masked_fill(empty.unsqueeze(1), -1e30)
                                 .softmax(3)
                                 .mean(2)
                                 .masked_fill(empty, 0);
  return weights.transpose(1, 2).unsqueeze(2).mul(parts[1]).sum(1);
}

at::Tensor MeanAttention::on_cpu() const {
  const at::Tensor asking = queries.to(at::kFloat).contiguous();
  const at::Tensor slots = keys_values.to(at::kFloat).contiguous();
  const int64_t stories = asking.size(0);
  const int64_t heads = asking.size(3);
  const int64_t value_width = slots.size(2) - asking.size(2);
  const at::Tensor weights = asking.new_empty({stories, asking.size(1) + 1, slots.size(1), heads});
  const auto of = [=, counts = taken.contiguous()](int64_t story) {
    return Attention{asking.size(1),
                     counts.const_data_ptr<int64_t>()[story],
                     asking.size(2),
                     value_width,
                     heads,
                     row(asking, story),
                     row(slots, story),
                     row(weights, story)};
  };
  const at::Tensor result = asking.new_empty({stories, value_width, heads});
  for_each_story(stories, [&](int64_t story) { HWY_DYNAMIC_DISPATCH(run_forward)(of(story), row(result, story)); });

  return with_derivative(result, {asking, slots}, [=](const at::Tensor& of_result) {
    std::vector gradients{asking.new_empty(asking.sizes()), slots.new_zeros(slots.sizes())};
    for_each_story(stories, [&](int64_t story) {
      HWY_DYNAMIC_DISPATCH(run_backward)(of(story), row(of_result, story), row(gradients[0], story),
                                         row(gradients[1], story));
    });
    return gradients;
  });
}

}  // namespace hearsay::models
#endif
