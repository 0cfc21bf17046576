#include "train/adam_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/adam_rows.cpp"
#include <hwy/foreach_target.h>
// This follows foreach_target.h, which includes this file again for each target.
#include "base/columns-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearsay::train::HWY_NAMESPACE {
namespace {

using namespace base::HWY_NAMESPACE;

void step_rows(const AdamRows adam, std::span<const int64_t> rows, const float* gradients) {
  const Floats d;
  for (const int64_t row : rows) {
    const int64_t at = row * adam.width;
    for_each_vector(adam.width, [&](auto load, auto store) HWY_ATTR {
      const auto blend = [&](float* moment, Vector target, float share) HWY_ATTR {
        const Vector blended = hn::MulAdd(hn::Set(d, share), hn::Sub(target, load(moment)), load(moment));
        store(blended, moment);
        return blended;
      };
      const Vector value = load(adam.values + at);
      const Vector gradient = hn::MulAdd(hn::Set(d, adam.weight_decay), value, load(gradients));
      const Vector first = blend(adam.first + at, gradient, adam.first_share);
      const Vector second = blend(adam.second + at, hn::Mul(gradient, gradient), adam.second_share);
      const Vector size = hn::Add(hn::Sqrt(hn::Mul(second, hn::Set(d, adam.second_scale))), hn::Set(d, adam.epsilon));
      store(hn::NegMulAdd(hn::Set(d, adam.rate), hn::Div(first, size), hn::Mul(value, hn::Set(d, adam.shrink))),
            adam.values + at);
    });
    gradients += adam.width;
  }
}

}  // namespace
}  // namespace hearsay::train::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearsay::train {

HWY_EXPORT(step_rows);

void AdamRows::step(std::span<const int64_t> rows, const float* gradients) const {
  HWY_DYNAMIC_DISPATCH(step_rows)(*this, rows, gradients);
}

}  // namespace hearsay::train
#endif
