#include "embed/fit_row.h"

#include <algorithm>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "embed/fit_row.cpp"
#include <hwy/foreach_target.h>
// These follow foreach_target.h, which includes this file again for each target.
#include <hwy/contrib/dot/dot-inl.h>
#include <hwy/contrib/math/math-inl.h>

#include "base/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearsay::embed::HWY_NAMESPACE {
namespace {

using namespace base::HWY_NAMESPACE;

float sum_squares(std::span<const float* const> rows, std::span<const float> weights, int64_t width) {
  float sum = 0;
  for (size_t i = 0; i < rows.size(); ++i)
    sum += std::abs(weights[i]) * hn::Dot::Compute<0>(Floats(), rows[i], rows[i], width);
  return sum;
}

void ascend(std::span<const float* const> listed, std::span<const float> listed_weights, float rate, int64_t width,
            float* fitted) {
  constexpr int kSteps = 60;
  // The rows of a block this small are still in the L1 cache when add_rows() reads them again.
  constexpr size_t kBlock = 32;
  std::vector<const float*> rows(listed.begin(), listed.end());
  std::vector<float> weights(listed_weights.begin(), listed_weights.end());
  rows.resize(hwy::RoundUpTo(rows.size(), kBlock), rows[0]);
  weights.resize(rows.size());
  std::vector<float> before(width);
  const Floats d;
  const Vector one = hn::Set(d, 1);
  const Vector limit = hn::Set(d, 30);
  for (int step = 0; step < kSteps; ++step) {
    std::copy_n(fitted, width, before.begin());
    for (size_t first = 0; first < rows.size(); first += kBlock) {
      float factors[kBlock];
      dot_rows(before.data(), &rows[first], kBlock, width, factors);
      for (size_t i = 0; i < kBlock; i += kLanes) {
        // The factor is weight × sigmoid(-score) for a context, and weight × sigmoid(score) for a negative.
        const Vector weight = hn::LoadU(d, &weights[first + i]);
        const Vector score = hn::Clamp(hn::LoadU(d, factors + i), hn::Neg(limit), limit);
        const Vector odds = hn::Exp(d, hn::IfNegativeThenElse(weight, hn::Neg(score), score));
        hn::StoreU(hn::Div(weight, hn::Add(one, odds)), d, factors + i);
      }
      add_rows(fitted, rate, &rows[first], factors, kBlock, width);
    }
  }
}

}  // namespace
}  // namespace hearsay::embed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearsay::embed {

HWY_EXPORT(sum_squares);
HWY_EXPORT(ascend);

float weighted_squares(std::span<const float* const> rows, std::span<const float> weights, int64_t width) {
  return HWY_DYNAMIC_DISPATCH(sum_squares)(rows, weights, width);
}

void fit_row(std::span<const float* const> rows, std::span<const float> weights, float rate, int64_t width,
             float* fitted) {
  HWY_DYNAMIC_DISPATCH(ascend)(rows, weights, rate, width, fitted);
}

}  // namespace hearsay::embed
#endif
