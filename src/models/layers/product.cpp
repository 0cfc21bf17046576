#include "models/layers/product.h"

#include <ATen/Parallel.h>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/layers/product.cpp"
#include <hwy/foreach_target.h>
// This follows foreach_target.h, which includes this file again for each target.
#include "base/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearsay::models::HWY_NAMESPACE {
namespace {

using namespace base::HWY_NAMESPACE;

// A tile of the result lies in registers, while a panel of b, packed to be read in order, lies in the cache.
constexpr int64_t kTileRows = 6;
constexpr int64_t kTileVectors = kHeld > 16 ? 4 : 2;
constexpr int64_t kPanelWidth = kTileVectors * kLanes;
constexpr int64_t kPanelDepth = 512;

struct Matrix {
  explicit Matrix(const at::Tensor& tensor)
      : values(tensor.data_ptr<float>()), row_stride(tensor.stride(0)), column_stride(tensor.stride(1)) {}
  float* at(int64_t row, int64_t column) const { return values + row * row_stride + column * column_stride; }

  float* values;
  int64_t row_stride;
  int64_t column_stride;
};

struct Panel {
  int64_t first;
  int64_t depth;
  int64_t column;
  int64_t width;
  HWY_ALIGN float values[kPanelDepth][kPanelWidth];
};

void pack(const Matrix& b, Panel& panel) {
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
template <int64_t kVectors>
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

/// Pieces are the tiles of the result, panel by panel.
void multiply_pieces(const at::Tensor& a, const at::Tensor& b, const float* bias, const at::Tensor& c, int64_t share,
                     int64_t shares) {
  const int64_t tiles = hwy::DivCeil(c.size(0), kTileRows);
  const int64_t pieces = tiles * hwy::DivCeil(c.size(1), kPanelWidth);
  const int64_t end = pieces * (share + 1) / shares;
  Panel panel;
  for (int64_t piece = pieces * share / shares, count = 0; piece < end; piece += count) {
    count = std::min(tiles - piece % tiles, end - piece);
    const int64_t row = piece % tiles * kTileRows;
    panel.column = piece / tiles * kPanelWidth;
    panel.width = std::min(kPanelWidth, c.size(1) - panel.column);
    panel.first = 0;
    do {
      panel.depth = std::min(kPanelDepth, b.size(0) - panel.first);
      pack(Matrix(b), panel);
      multiply_panel<kTileVectors>(Matrix(a), panel, bias, Matrix(c), row,
                                   std::min(row + count * kTileRows, c.size(0)));
    } while ((panel.first += kPanelDepth) < b.size(0));
  }
}

}  // namespace
}  // namespace hearsay::models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearsay::models {

HWY_EXPORT(multiply_pieces);

at::Tensor product(const at::Tensor& a, const at::Tensor& b, const at::Tensor& bias) {
  TORCH_CHECK(a.size(1) == b.size(0), "cannot multiply ", a.sizes(), " by ", b.sizes());
  at::Tensor c = a.new_empty({a.size(0), b.size(1)});
  const float* start = bias.defined() ? bias.const_data_ptr<float>() : nullptr;
  constexpr int64_t kWorthAThread = 1 << 20;
  const int64_t shares = std::clamp<int64_t>(c.numel() * a.size(1) / kWorthAThread, 1, at::get_num_threads());
  at::parallel_for(0, shares, 1, [&](int64_t begin, int64_t end) {
    for (int64_t share = begin; share < end; ++share)
      HWY_DYNAMIC_DISPATCH(multiply_pieces)(a, b, start, c, share, shares);
  });
  return c;
}

}  // namespace hearsay::models
#endif
