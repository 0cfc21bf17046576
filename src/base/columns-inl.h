// A SIMD loop over the columns of a row. Highway includes this file once for each target.
#if defined(HEARSAY_BASE_COLUMNS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HEARSAY_BASE_COLUMNS_INL_H
#undef HEARSAY_BASE_COLUMNS_INL_H
#else
#define HEARSAY_BASE_COLUMNS_INL_H
#endif

#include <cstdint>

#include "base/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearsay::base::HWY_NAMESPACE {

/// Calls `work(load, store)` for each SIMD vector of a row. Only the last, partial vector uses masks.
template <class Work>
HWY_INLINE void for_each_vector(int64_t width, Work work) {
  const Floats d;
  int64_t j = 0;
  for (; j + int64_t{kLanes} <= width; j += kLanes) {
    work([&](const float* row) HWY_ATTR { return hn::LoadU(d, row + j); },
         [&](Vector value, float* row) HWY_ATTR { hn::StoreU(value, d, row + j); });
  }
  if (j == width) return;
  work([&](const float* row) HWY_ATTR { return hn::LoadN(d, row + j, width - j); },
       [&](Vector value, float* row) HWY_ATTR { hn::StoreN(value, d, row + j, width - j); });
}

}  // namespace hearsay::base::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
