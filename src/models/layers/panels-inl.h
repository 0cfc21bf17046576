// The parts of a matrix product on the CPU. Highway includes this once for each target.
#if defined(HEARSAY_MODELS_PANELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HEARSAY_MODELS_PANELS_INL_H
#undef HEARSAY_MODELS_PANELS_INL_H
#else
#define HEARSAY_MODELS_PANELS_INL_H
#endif

#include <algorithm>
#include <cstdint>

#include "base/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearsay::models::HWY_NAMESPACE {

using namespace base::HWY_NAMESPACE;

// A tile of the result lies in registers, while a panel of b, packed to be read in order, lies in the cache.
constexpr int64_t kTileRows = 6;
constexpr int64_t kTileVectors = kHeld > 16 ? 4 : 2;
constexpr int64_t kPanelWidth = kTileVectors * kLanes;

struct Matrix {
  float* at(int64_t row, int64_t column) const { return values + row * row_stride + column * column_stride; }

  float* values;
  int64_t row_stride;
  int64_t column_stride = 1;
};

struct Panel {
  int64_t first;
  int64_t depth;
  int64_t column;
  int64_t width;
  /// Aligned, with room for `depth` rows.
  float (*values)[kPanelWidth];
};

inline void pack(const Matrix& b, const Panel& panel) {
  const Floats d;
  const hn::RebindToSigned<Floats> di;
  const auto offsets = hn::Mul(hn::Iota(di, 0), hn::Set(di, static_cast<int32_t>(b.column_stride)));
  for (int64_t j = 0; j < panel.width; j += kLanes) {
    for (int64_t k = 0; k < panel.depth; ++k) {
      const float* from = b.at(panel.first + k, panel.column + j);
      const size_t count = panel.width - j;
      hn::Store(b.column_stride == 1 ? hn::LoadN(d, from, count) : hn::GatherIndexN(d, from, offsets, count), d,
                &panel.values[k][j]);
    }
  }
}

/// Rows [row, end) of c gain a × panel. The first panel of a column starts them from the bias.
template <int64_t kVectors = kTileVectors>
void multiply_panel(const Matrix& a, const Panel& panel, const float* bias, const Matrix& c, int64_t row, int64_t end) {
  if constexpr (kVectors > 1) {
    if (panel.width <= (kVectors - 1) * int64_t{kLanes})
      return multiply_panel<kVectors - 1>(a, panel, bias, c, row, end);
  }
  const Floats d;
  for (; row < end; row += kTileRows) {
    const float* from[kTileRows];
    Vector sums[kTileRows][kVectors];
    HWY_UNROLL(8)
    for (int64_t i = 0; i < kTileRows; ++i) {
      from[i] = a.at(std::min(row + i, end - 1), panel.first);
      HWY_UNROLL(4)
      for (int64_t v = 0; v < kVectors; ++v) sums[i][v] = hn::Zero(d);
    }
    for (int64_t k = 0, offset = 0; k < panel.depth; ++k, offset += a.column_stride) {
      HWY_UNROLL(8)
      for (int64_t i = 0; i < kTileRows; ++i) {
        const Vector factor = hn::Set(d, from[i][offset]);
        HWY_UNROLL(4)
        for (int64_t v = 0; v < kVectors; ++v)
          sums[i][v] = hn::MulAdd(factor, hn::Load(d, &panel.values[k][v * kLanes]), sums[i][v]);
      }
    }
    HWY_UNROLL(8)
    for (int64_t i = 0; i < kTileRows; ++i) {
      if (row + i >= end) break;
      float* out = c.at(row + i, panel.column);
      const float* start = panel.first > 0 ? out : bias != nullptr ? bias + panel.column : nullptr;
      HWY_UNROLL(4)
      for (int64_t v = 0; v < kVectors; ++v) {
        const size_t count = panel.width - v * kLanes;
        const Vector before = start != nullptr ? hn::LoadN(d, start + v * kLanes, count) : hn::Zero(d);
        hn::StoreN(hn::Add(before, sums[i][v]), d, out + v * kLanes, count);
      }
    }
  }
}

}  // namespace hearsay::models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
