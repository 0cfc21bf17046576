#include "models/layers/pool_windows.h"

#include <ATen/Parallel.h>
#include <c10/util/accumulate.h>

#include <algorithm>
#include <numeric>
#include <span>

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

/// A word that met a tap in a best window.
struct Meeting {
  int32_t word;
  int32_t tap;
  float gradient;
};

std::vector<Meeting> list_meetings(const Windows& windows, const float* best, const float* of_maxima) {
  const int64_t columns = std::ssize(windows.widths) * windows.filters;
  std::vector<Meeting> meetings;
  meetings.reserve(windows.texts * windows.filters * std::reduce(windows.widths.begin(), windows.widths.end()));
  std::vector<int64_t> live(windows.texts + 1);
  int64_t column = 0;
  int64_t first_tap = 0;
  for (const int64_t width : windows.widths) {
    for (int64_t filter = 0; filter < windows.filters; ++filter, ++column) {
      // Dropout and ReLU leave most gradients 0, in no pattern that a branch could learn.
      size_t count = 0;
      for (int64_t text = 0; text < windows.texts; ++text) {
        live[count] = text;
        count += of_maxima[text * columns + column] != 0 ? 1 : 0;
      }
      for (int64_t place = 0; place < width; ++place) {
        const auto tap = static_cast<int32_t>(first_tap + place * windows.filters + filter);
        for (const int64_t text : std::span(live).first(count)) {
          const auto start = static_cast<int64_t>(best[text * columns + column]);
          const int32_t word = windows.tokens[text * windows.length + start + place];
          if (word >= 0) meetings.push_back({word, tap, of_maxima[text * columns + column]});
        }
      }
    }
    first_tap += width * windows.filters;
  }
  return meetings;
}

/// The gradient of the rows of `own`: each is a weighted sum of the rows of `other` that it met.
at::Tensor sum_meetings(const std::vector<Meeting>& meetings, int32_t Meeting::* own_row, const at::Tensor& own,
                        int32_t Meeting::* other_row, const at::Tensor& other) {
  const int64_t width = own.size(1);
  const float* values = other.const_data_ptr<float>();
  std::vector<int64_t> ends(own.size(0) + 2);
  for (const Meeting& meeting : meetings) ++ends[meeting.*own_row + 2];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<const float*> rows(meetings.size());
  std::vector<float> factors(meetings.size());
  for (const Meeting& meeting : meetings) {
    const int64_t place = ends[meeting.*own_row + 1]++;
    rows[place] = values + meeting.*other_row * width;
    factors[place] = meeting.gradient;
  }
  at::Tensor gradient = own.new_zeros(own.sizes());
  float* sums = gradient.data_ptr<float>();
  at::parallel_for(0, own.size(0), 64, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      add_weighted_rows(sums + row * width, rows.data() + ends[row], factors.data() + ends[row],
                        ends[row + 1] - ends[row], width);
    }
  });
  return gradient;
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
    const auto meetings = list_meetings(windows, best.const_data_ptr<float>(), of_maxima.const_data_ptr<float>());
    return std::vector{sum_meetings(meetings, &Meeting::word, words, &Meeting::tap, taps),
                       sum_meetings(meetings, &Meeting::tap, taps, &Meeting::word, words)};
  });
}

}  // namespace hearsay::models
#endif
