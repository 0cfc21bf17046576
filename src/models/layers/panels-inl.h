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

/// Where a panel begins. They are of nearly equal widths, since a narrow one waits for its loads.
inline int64_t panel_edge(int64_t panel, int64_t columns) {
  const int64_t vectors = hwy::DivCeil(columns, int64_t{kLanes});
  return std::min<int64_t>(vectors * panel / hwy::DivCeil(vectors, kTileVectors) * kLanes, columns);
}

/// Each round moves the lowest bit of an element's place to the top.
HWY_INLINE void transpose(Vector (&square)[kLanes]) {
  HWY_UNROLL(4)
  for (size_t round = 1; round < kLanes; round *= 2) {
    Vector next[kLanes];
    HWY_UNROLL(8)
    for (size_t i = 0; i < kLanes / 2; ++i) {
      next[i] = hn::ConcatEven(Floats(), square[2 * i + 1], square[2 * i]);
      next[i + kLanes / 2] = hn::ConcatOdd(Floats(), square[2 * i + 1], square[2 * i]);
    }
    HWY_UNROLL(16)
    for (size_t i = 0; i < kLanes; ++i) square[i] = next[i];
  }
}

/// Either the rows or the columns of b are contiguous.
inline void pack(const Matrix& b, const Panel& panel) {
  const Floats d;
  for (int64_t j = 0; j < panel.width; j += kLanes) {
    if (b.column_stride == 1) {
      for (int64_t k = 0; k < panel.depth; ++k)
        hn::Store(hn::LoadN(d, b.at(panel.first + k, panel.column + j), panel.width - j), d, &panel.values[k][j]);
      continue;
    }
    for (int64_t k = 0; k < panel.depth; k += kLanes) {
      Vector square[kLanes];
      HWY_UNROLL(16)
      for (int64_t i = 0; i < int64_t{kLanes}; ++i)
        square[i] =
            hn::LoadN(d, b.at(panel.first + k, panel.column + std::min(j + i, panel.width - 1)), panel.depth - k);
      transpose(square);
      HWY_UNROLL(16)
      for (int64_t i = 0; i < int64_t{kLanes}; ++i) {
        if (k + i < panel.depth) hn::Store(square[i], d, &panel.values[k + i][j]);
      }
    }
  }
}

/// Rows [row, end) of c gain a × panel. The first panel of a column starts them from the bias.
template <int64_t kVectors = kTileVectors, int64_t kRows = kTileRows>
void multiply_panel(const Matrix& a, const Panel& panel, const float* bias, const Matrix& c, int64_t row, int64_t end) {
  if constexpr (kVectors > 1) {
    if (panel.width <= (kVectors - 1) * int64_t{kLanes})
      return multiply_panel<kVectors - 1, kRows>(a, panel, bias, c, row, end);
  }
  const Floats d;
  for (; row < end; row += kRows) {
    if constexpr (kRows > 2) {
      if (end - row <= 2) return multiply_panel<kVectors, 2>(a, panel, bias, c, row, end);
    }
    const float* from[kRows];
    Vector sums[kRows][kVectors];
    HWY_UNROLL(8)
    for (int64_t i = 0; i < kRows; ++i) {
      from[i] = a.at(std::min(row + i, end - 1), panel.first);
      HWY_UNROLL(4)
      for (int64_t v = 0; v < kVectors; ++v) sums[i][v] = hn::Zero(d);
    }
    for (int64_t k = 0, offset = 0; k < panel.depth; ++k, offset += a.column_stride) {
      HWY_UNROLL(8)
      for (int64_t i = 0; i < kRows; ++i) {
        const Vector factor = hn::Set(d, from[i][offset]);
        HWY_UNROLL(4)
        for (int64_t v = 0; v < kVectors; ++v)
          sums[i][v] = hn::MulAdd(factor, hn::Load(d, &panel.values[k][v * kLanes]), sums[i][v]);
      }
    }
    HWY_UNROLL(8)
    for (int64_t i = 0; i < kRows; ++i) {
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
