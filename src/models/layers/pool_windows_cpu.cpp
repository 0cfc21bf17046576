#include "models/layers/pool_windows.h"

#include <ATen/Parallel.h>
#include <c10/util/accumulate.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "graph/accumulator.h"
#include "models/layers/derivative.h"
#include "models/layers/matmul.h"

#ifndef HWY_TARGET_INCLUDE
namespace hearsay::models {
namespace {

/// The windows of some left-padded texts.
struct Windows {
  at::Tensor token_tensor;
  std::vector<int64_t> widths;
  int64_t filters;
  const int32_t* tokens = token_tensor.const_data_ptr<int32_t>();
  int64_t texts = token_tensor.size(0);
  int64_t length = token_tensor.size(1);
};

}  // namespace
}  // namespace hearsay::models
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/layers/pool_windows_cpu.cpp"
#include <hwy/foreach_target.h>
// This follows foreach_target.h, which includes this file again for each target.
#include "base/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearsay::models::HWY_NAMESPACE {
namespace {

using namespace base::HWY_NAMESPACE;

void pool_text(const Windows& windows, const int32_t* tokens, const float* projected, float* maxima, float* best) {
  const Floats d;
  const int64_t filters = windows.filters;
  const int64_t stride = std::reduce(windows.widths.begin(), windows.widths.end()) * filters;
  const int64_t padding = std::count(tokens, tokens + windows.length, -1);
  for (const int64_t width : windows.widths) {
    // The loops below go down the columns, which the processor would not foresee.
    for (const int32_t token : std::span(tokens + padding, tokens + windows.length)) {
      for (int64_t k = 0; k < width * filters; k += 16) __builtin_prefetch(projected + token * stride + k, 0, 2);
    }
    for (int64_t filter = 0; filter < filters; filter += kLanes) {
      const size_t lanes = filters - filter;
      Vector peak = hn::Set(d, hwy::LowestValue<float>());
      Vector peak_start = hn::Zero(d);
      // Windows of padding alone are all 0, so the last stands for them all.
      for (int64_t start = std::max<int64_t>(padding - width, 0); start + width <= windows.length; ++start) {
        Vector sum = hn::Zero(d);
        for (int64_t place = std::max<int64_t>(padding - start, 0); place < width; ++place) {
          sum =
              hn::Add(sum, hn::LoadN(d, projected + tokens[start + place] * stride + place * filters + filter, lanes));
        }
        // A NaN must reach the loss.
        const auto higher = hn::Or(hn::Gt(sum, peak), hn::IsNaN(sum));
        peak = hn::IfThenElse(higher, sum, peak);
        peak_start = hn::IfThenElse(higher, hn::Set(d, static_cast<float>(start)), peak_start);
      }
      hn::StoreN(peak, d, maxima + filter, lanes);
      hn::StoreN(peak_start, d, best + filter, lanes);
    }
    projected += width * filters;
    maxima += filters;
    best += filters;
  }
}

}  // namespace
}  // namespace hearsay::models::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearsay::models {
namespace {

HWY_EXPORT(pool_text);

/// The gradient of the projections, which is sparse: for each tap, the words that met it in a best window.
graph::Csr gradient_by_tap(const Windows& windows, int64_t words, const at::Tensor& best, const at::Tensor& of_maxima) {
  // The loops go through the texts for each filter.
  const at::Tensor starts_by_filter = best.t().contiguous();
  const at::Tensor gradients_by_filter = of_maxima.t().contiguous();
  graph::Csr by_tap;
  by_tap.edges.reserve(windows.texts * windows.filters * c10::sum_integers(windows.widths) / 4);
  // Padding has the token -1, and so the first sum.
  graph::Accumulator sums(static_cast<graph::Node>(words + 1));
  std::vector<graph::Edge> live(windows.texts * windows.filters + 1);
  std::vector<size_t> ends(windows.filters + 1);
  const float* starts = starts_by_filter.const_data_ptr<float>();
  const float* gradients = gradients_by_filter.const_data_ptr<float>();
  for (const int64_t width : windows.widths) {
    // Dropout and ReLU leave most gradients 0, in no pattern that a branch could learn.
    for (int64_t filter = 0, count = 0; filter < windows.filters; ends[++filter] = count) {
      for (int64_t text = 0; text < windows.texts; ++text, ++starts, ++gradients) {
        live[count] = {static_cast<graph::Node>(text * windows.length + static_cast<int64_t>(*starts)), *gradients};
        count += *gradients != 0 ? 1 : 0;
      }
    }
    for (int64_t place = 0; place < width; ++place) {
      for (int64_t filter = 0; filter < windows.filters; ++filter) {
        for (size_t i = ends[filter]; i < ends[filter + 1]; ++i)
          sums.add(windows.tokens[live[i].node + place] + 1, live[i].weight);
        sums.drain([&](graph::Edge sum) {
          if (sum.node > 0) by_tap.edges.push_back({sum.node - 1, sum.weight});
        });
        by_tap.close();
      }
    }
  }
  return by_tap;
}

at::Tensor multiply(const graph::Csr& sparse, const at::Tensor& dense) {
  // A strip this narrow of the dense matrix stays in the L2 cache.
  constexpr int64_t kStrip = 104;
  const int64_t width = dense.size(1);
  at::Tensor product = dense.new_zeros({sparse.size(), width});
  const float* values = dense.const_data_ptr<float>();
  float* sums = product.data_ptr<float>();
  at::parallel_for(0, sparse.size(), 64, [&](int64_t begin, int64_t end) {
    std::vector<const float*> rows(dense.size(0));
    std::vector<float> factors(dense.size(0));
    for (int64_t first = 0; first < width; first += kStrip) {
      for (int64_t row = begin; row < end; ++row) {
        size_t count = 0;
        for (const graph::Edge& edge : sparse.of(static_cast<graph::Node>(row))) {
          rows[count] = values + edge.node * width + first;
          factors[count++] = edge.weight;
        }
        add_weighted_rows(sums + row * width + first, rows.data(), factors.data(), count,
                          std::min(kStrip, width - first));
      }
    }
  });
  return product;
}

}  // namespace

// Each distinct word is projected once, and a window adds its words' projections. Only the best window of each filter
// and text has a gradient, so the backward pass needs no matrix product.
at::Tensor pool_windows(const Texts& texts, const at::Tensor& taps, const std::vector<int64_t>& widths) {
  const at::Tensor words = texts.words.contiguous();
  const Windows windows{texts.tokens.contiguous(), widths, taps.size(0) / c10::sum_integers(widths)};
  const at::Tensor projected = models::matmul(words, taps.t());
  const int64_t columns = std::ssize(widths) * windows.filters;
  const at::Tensor maxima = words.new_empty({windows.texts, columns});
  // For each maximum, the position at which its window starts.
  const at::Tensor best = words.new_empty(maxima.sizes());
  at::parallel_for(0, windows.texts, 16, [&](int64_t begin, int64_t end) {
    for (int64_t text = begin; text < end; ++text) {
      HWY_DYNAMIC_DISPATCH(pool_text)(windows, windows.tokens + text * windows.length,
                                      projected.const_data_ptr<float>(), maxima.data_ptr<float>() + text * columns,
                                      best.data_ptr<float>() + text * columns);
    }
  });
  return with_derivative(maxima, {words, taps}, [=](const at::Tensor& of_maxima) {
    const graph::Csr by_tap = gradient_by_tap(windows, words.size(0), best, of_maxima);
    return std::vector{multiply(by_tap.transposed(static_cast<graph::Node>(words.size(0))), taps),
                       multiply(by_tap, words)};
  });
}

}  // namespace hearsay::models
#endif
