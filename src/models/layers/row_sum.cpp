#include "models/layers/row_sum.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/layers/row_sum.cpp"
#include <hwy/foreach_target.h>
// This follows foreach_target.h, which includes this file again for each target.
#include "base/rows-inl.h"

#if HWY_ONCE
namespace hearsay::base {

HWY_EXPORT(add_rows);

}  // namespace hearsay::base

namespace hearsay::models {

void add_weighted_rows(float* y, const float* const* rows, const float* factors, size_t count, size_t width) {
  using namespace base;
  HWY_DYNAMIC_DISPATCH(add_rows)(y, 1, rows, factors, count, width);
}

}  // namespace hearsay::models
#endif
