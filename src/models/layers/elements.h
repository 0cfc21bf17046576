#pragma once

#include <cmath>
#include <cstdint>

#include "base/random.h"

// The layers' GPU kernels, each as the work of one thread, so that they run on the host too.
// `add(sum, amount)` is atomic.

namespace hearsay::models {

/// Whether dropout keeps a column of the row with this key. A draw serves four columns.
HEARSAY_SHARED bool survives(uint64_t key, uint64_t site, int64_t column, uint32_t threshold) {
  const uint64_t bits = base::mix(key + ((site << 32) + static_cast<uint64_t>(column / 4)) * base::Random::kStride);
  return (bits >> (16 * (column % 4)) & 0xffff) >= threshold;
}

/// An element of a mask of [rows, width].
struct MaskElement {
  const int64_t* keys;
  int64_t width;
  uint64_t site;
  uint32_t threshold;
  float scale;
  float* mask;

  template <class Add>
  HEARSAY_SHARED void operator()(int64_t item, Add /*add*/) const {
    mask[item] = survives(static_cast<uint64_t>(keys[item / width]), site, item % width, threshold) ? scale : 0;
  }
};

/// The windows of one width. An item is a text and a filter; neighbours are filters, which lie side by side.
struct WindowView {
  /// [texts, length]; padding is negative.
  const int32_t* tokens;
  int64_t length;
  int64_t width;
  int64_t filters;
  /// The length of a word's row of projections, and where this width's begin in it.
  int64_t taps;
  int64_t first_tap;
  /// The same for a text's row of maxima.
  int64_t outputs;
  int64_t first_output;

  HEARSAY_SHARED int64_t output(int64_t item) const { return item / filters * outputs + first_output + item % filters; }

  /// Calls `visit` with the place among the projections of each word in the window that begins at `start`.
  template <class Visit>
  HEARSAY_SHARED void visit_window(int64_t item, int64_t start, Visit visit) const {
    const int32_t* window = tokens + item / filters * length + start;
    const int64_t first = first_tap + item % filters;
    for (int64_t place = 0; place < width; ++place) {
      if (window[place] >= 0) visit(window[place] * taps + first + place * filters);
    }
  }
};

struct BestWindow {
  WindowView view;
  const float* projected;
  float* maxima;
  int32_t* starts;

  template <class Add>
  HEARSAY_SHARED void operator()(int64_t item, Add /*add*/) const {
    float best = -INFINITY;
    int32_t best_start = 0;
    for (int32_t start = 0; start + view.width <= view.length; ++start) {
      float sum = 0;
      view.visit_window(item, start, [&](int64_t place) { sum += projected[place]; });
      if (sum > best || std::isnan(sum)) {
        best = sum;
        best_start = start;
      }
    }
    maxima[view.output(item)] = best;
    starts[view.output(item)] = best_start;
  }
};

struct WindowGradient {
  WindowView view;
  const float* of_maxima;
  const int32_t* starts;
  float* of_projected;

  template <class Add>
  HEARSAY_SHARED void operator()(int64_t item, Add add) const {
    const float gradient = of_maxima[view.output(item)];
    if (gradient == 0) return;
    view.visit_window(item, starts[view.output(item)], [&](int64_t place) { add(of_projected[place], gradient); });
  }
};

/// Launches a thread for each item of [0, count).
template <class Element>
void run_on_gpu(int64_t count, const Element& element);

template <class Element>
void run_on_host(int64_t count, const Element& element) {
  for (int64_t item = 0; item < count; ++item) element(item, [](float& sum, float amount) { sum += amount; });
}

}  // namespace hearsay::models
