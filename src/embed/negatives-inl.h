// All nodes of a walk share their negative samples, so those pairs form dense matrix products, tiled in registers.
// Highway includes this file once for each target.
#if defined(HEARSAY_EMBED_NEGATIVES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HEARSAY_EMBED_NEGATIVES_INL_H
#undef HEARSAY_EMBED_NEGATIVES_INL_H
#else
#define HEARSAY_EMBED_NEGATIVES_INL_H
#endif

#include "base/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearsay::embed::HWY_NAMESPACE {

using namespace base::HWY_NAMESPACE;

/// The number of negatives in a tile.
constexpr size_t kTile = kHeld > 16 ? 8 : 4;

/// out[i][k] = x[i] · negatives[k], for two rows and up to kTile negatives. All kTile pointers must be valid.
HWY_INLINE void dot_tile(const float* const* x, const float* const* negatives, size_t count, size_t width,
                         float* const* out) {
  const Floats d;
  Vector sums[2][kTile];
  HWY_UNROLL(8)
  for (size_t k = 0; k < kTile; ++k) sums[0][k] = sums[1][k] = hn::Zero(d);
  const auto add = [&](size_t column, auto load) HWY_ATTR {
    const Vector first = load(x[0] + column);
    const Vector second = load(x[1] + column);
    HWY_UNROLL(8)
    for (size_t k = 0; k < kTile; ++k) {
      const Vector negative = load(negatives[k] + column);
      sums[0][k] = hn::MulAdd(first, negative, sums[0][k]);
      sums[1][k] = hn::MulAdd(second, negative, sums[1][k]);
    }
  };
  size_t column = 0;
  for (; column + kLanes <= width; column += kLanes)
    add(column, [&](const float* p) HWY_ATTR { return hn::LoadU(d, p); });
  if (column < width) add(column, [&](const float* p) HWY_ATTR { return hn::LoadN(d, p, width - column); });
  HWY_UNROLL(2)
  for (size_t i = 0; i < 2; ++i) {
    HWY_UNROLL(2)
    for (size_t k = 0; k < kTile; k += 4) {
      if (k < count) hn::StoreN(four_sums(&sums[i][k]), Quad(), out[i] + k, count - k);
    }
  }
}

/// negatives[k] += Σ factors[i × kTile + k] × row i of `x`, for up to kTile negatives. Two may be the same row.
HWY_INLINE void add_to_tile(float* const* negatives, size_t count, const float* x, size_t stride, const float* factors,
                            size_t rows, size_t width) {
  const Floats d;
  for (size_t column = 0; column < width; column += 2 * kLanes) {
    Vector sums[kTile][2];
    HWY_UNROLL(8)
    for (size_t k = 0; k < kTile; ++k) sums[k][0] = sums[k][1] = hn::Zero(d);
    for (size_t i = 0; i < rows; ++i) {
      const Vector left = hn::Load(d, x + i * stride + column);
      const Vector right = hn::Load(d, x + i * stride + column + kLanes);
      HWY_UNROLL(8)
      for (size_t k = 0; k < kTile; ++k) {
        const Vector factor = hn::Set(d, factors[i * kTile + k]);
        sums[k][0] = hn::MulAdd(factor, left, sums[k][0]);
        sums[k][1] = hn::MulAdd(factor, right, sums[k][1]);
      }
    }
    HWY_UNROLL(8)
    for (size_t k = 0; k < kTile; ++k) {
      HWY_UNROLL(2)
      for (size_t v = 0; v < 2; ++v) {
        const size_t first = column + v * kLanes;
        if (k >= count || first >= width) continue;
        float* y = negatives[k] + first;
        hn::StoreN(hn::Add(hn::LoadN(d, y, width - first), sums[k][v]), d, y, width - first);
      }
    }
  }
}

}  // namespace hearsay::embed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
