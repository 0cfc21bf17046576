#include "models/layers/matmul.h"

#include <ATen/Parallel.h>
#include <ATen/autocast_mode.h>
#include <c10/core/GradMode.h>

#include <algorithm>

#include "base/system.h"
#include "models/layers/derivative.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/layers/matmul.cpp"
#include <hwy/foreach_target.h>
// This follows foreach_target.h, which includes this file again for each target.
#include "models/layers/panels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearsay::models::HWY_NAMESPACE {
namespace {

constexpr int64_t kPanelDepth = 512;

Matrix matrix(const at::Tensor& tensor) { return {tensor.data_ptr<float>(), tensor.stride(0), tensor.stride(1)}; }

/// Pieces are the tiles of the result, panel by panel.
void multiply_pieces(const at::Tensor& a, const at::Tensor& b, const float* bias, const at::Tensor& c, int64_t share,
                     int64_t shares) {
  const int64_t tiles = hwy::DivCeil(c.size(0), kTileRows);
  const int64_t pieces = tiles * hwy::DivCeil(c.size(1), kPanelWidth);
  const int64_t end = pieces * (share + 1) / shares;
  // A transposed a takes a cache line for each step, and the next tile should find those still there.
  const int64_t depth = a.stride(1) == 1 ? kPanelDepth : 96;
  HWY_ALIGN float packed[kPanelDepth][kPanelWidth];
  Panel panel{.values = packed};
  for (int64_t piece = pieces * share / shares, count = 0; piece < end; piece += count) {
    count = std::min(tiles - piece % tiles, end - piece);
    const int64_t row = piece % tiles * kTileRows;
    panel.column = panel_edge(piece / tiles, c.size(1));
    panel.width = panel_edge(piece / tiles + 1, c.size(1)) - panel.column;
    panel.first = 0;
    do {
      panel.depth = std::min(depth, b.size(0) - panel.first);
      pack(matrix(b), panel);
      multiply_panel(matrix(a), panel, bias, matrix(c), row, std::min(row + count * kTileRows, c.size(0)));
    } while ((panel.first += depth) < b.size(0));
  }
}

}  // namespace
}  // namespace hearsay::models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearsay::models {

HWY_EXPORT(multiply_pieces);
HWY_EXPORT(add_rows);

at::Tensor matmul_by_panels(const at::Tensor& a, const at::Tensor& b, const at::Tensor& bias) {
  TORCH_CHECK(a.size(1) == b.size(0), "cannot multiply ", a.sizes(), " by ", b.sizes());
  if (b.stride(0) != 1 && b.stride(1) != 1 && !b.is_contiguous()) return matmul_by_panels(a, b.contiguous(), bias);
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

namespace {

/// With AVX2, MKL is faster.
bool uses_panels() {
  static const bool has_avx512 = base::vector_target().starts_with("AVX3");
  return has_avx512;
}

at::Tensor matmul_by_libtorch(const at::Tensor& a, const at::Tensor& b, const at::Tensor& bias) {
  return bias.defined() ? bias.addmm(a, b) : a.mm(b);
}

}  // namespace

at::Tensor matmul(const at::Tensor& a, const at::Tensor& b, const at::Tensor& bias) {
  const c10::NoGradGuard no_gradients;
  return (uses_panels() ? matmul_by_panels : matmul_by_libtorch)(a, b, bias);
}

void add_weighted_rows(float* y, const float* const* rows, const float* factors, size_t count, size_t width) {
  HWY_DYNAMIC_DISPATCH(add_rows)(y, 1, rows, factors, count, width);
}

at::Tensor affine(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias) {
  if (!uses_panels() || !x.is_cpu() || at::autocast::is_autocast_enabled(at::kCPU))
    return matmul_by_libtorch(x, weight, bias);
  std::vector inputs{x, weight};
  if (bias.defined()) inputs.push_back(bias);
  return with_derivative(models::matmul(x, weight, bias), inputs, [inputs](const at::Tensor& gradient) {
    std::vector of_inputs{inputs[0].requires_grad() ? models::matmul(gradient, inputs[1].t()) : at::Tensor(),
                          models::matmul(inputs[0].t(), gradient)};
    if (inputs.size() > 2) of_inputs.push_back(gradient.sum(0));
    return of_inputs;
  });
}

}  // namespace hearsay::models
#endif
