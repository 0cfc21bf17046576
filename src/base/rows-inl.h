// SIMD loops over lists of rows, shared by the CPU kernels. Highway includes this file once for each target.
#if defined(HEARSAY_BASE_ROWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HEARSAY_BASE_ROWS_INL_H
#undef HEARSAY_BASE_ROWS_INL_H
#else
#define HEARSAY_BASE_ROWS_INL_H
#endif

#include <hwy/highway.h>

#include <cstddef>

HWY_BEFORE_NAMESPACE();
namespace hearsay::base::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
constexpr size_t kLanes = hn::MaxLanes(Floats());
/// How many vectors a loop may keep in registers.
constexpr size_t kHeld = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64 ? 20 : 13;

/// Adds adjacent lanes. The lower half of the result comes from `a`, and the upper half from `b`.
HWY_INLINE Vector add_pairs(Vector a, Vector b) {
  return hn::Add(hn::ConcatEven(Floats(), b, a), hn::ConcatOdd(Floats(), b, a));
}

using Quad = hn::FixedTag<float, 4>;

/// The horizontal sums of four vectors.
HWY_INLINE hn::Vec<Quad> four_sums(const Vector* sums) {
  Vector all = add_pairs(add_pairs(sums[0], sums[1]), add_pairs(sums[2], sums[3]));
  HWY_UNROLL(2)
  for (size_t lanes = kLanes; lanes > 4; lanes /= 2) all = add_pairs(all, all);
  return hn::ResizeBitCast(Quad(), all);
}

/// out[i] = x · rows[i]. `rows` and `out` must be padded to a multiple of 4 entries.
HWY_INLINE void dot_rows(const float* x, const float* const* rows, size_t count, size_t width, float* out) {
  const Floats d;
  for (size_t i = 0; i < count; i += 4) {
    Vector sums[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
    const float* four[4] = {rows[i], rows[i + 1], rows[i + 2], rows[i + 3]};
    const auto add = [&](size_t k, auto load) HWY_ATTR {
      const Vector part = load(x + k);
      HWY_UNROLL(4)
      for (size_t j = 0; j < 4; ++j) sums[j] = hn::MulAdd(part, load(four[j] + k), sums[j]);
    };
    size_t k = 0;
    HWY_UNROLL(4)
    for (; k + kLanes <= width; k += kLanes) add(k, [&](const float* p) HWY_ATTR { return hn::LoadU(d, p); });
    if (k < width) add(k, [&](const float* p) HWY_ATTR { return hn::LoadN(d, p, width - k); });
    hn::StoreU(four_sums(sums), Quad(), out + i);
  }
}

/// Does add_rows() for the `size` columns that start at `first`. They must fit in kVectors vectors.
template <size_t kVectors>
HWY_INLINE void add_columns(float* y, float scale, const float* const* rows, const float* factors, size_t count,
                            size_t first, size_t size) {
  constexpr size_t kLast = kVectors - 1;
  if constexpr (kVectors > 1) {
    if (size <= kLast * kLanes) return add_columns<kLast>(y, scale, rows, factors, count, first, size);
  }
  const Floats d;
  const size_t rest = size - kLast * kLanes;
  Vector sums[kVectors];
  HWY_UNROLL(20)
  for (size_t v = 0; v != kLast; ++v) sums[v] = hn::LoadU(d, y + first + v * kLanes);
  sums[kLast] = hn::LoadN(d, y + first + kLast * kLanes, rest);
  for (size_t i = 0; i < count; ++i) {
    const Vector factor = hn::Set(d, scale * factors[i]);
    const float* row = rows[i] + first;
    HWY_UNROLL(20)
    for (size_t v = 0; v != kLast; ++v) sums[v] = hn::MulAdd(factor, hn::LoadU(d, row + v * kLanes), sums[v]);
    sums[kLast] = hn::MulAdd(factor, hn::LoadN(d, row + kLast * kLanes, rest), sums[kLast]);
  }
  HWY_UNROLL(20)
  for (size_t v = 0; v != kLast; ++v) hn::StoreU(sums[v], d, y + first + v * kLanes);
  hn::StoreN(sums[kLast], d, y + first + kLast * kLanes, rest);
}

/// y += scale × Σ factors[i] × rows[i]. It keeps y in registers while it adds the rows.
inline void add_rows(float* y, float scale, const float* const* rows, const float* factors, size_t count,
                     size_t width) {
  // The passes are of equal size, since one with few vectors would wait on each addition.
  const size_t part = hwy::RoundUpTo(hwy::DivCeil(width, hwy::DivCeil(width, kHeld * kLanes)), kLanes);
  for (size_t first = 0; first < width; first += part)
    add_columns<kHeld>(y, scale, rows, factors, count, first, HWY_MIN(part, width - first));
}

}  // namespace hearsay::base::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
