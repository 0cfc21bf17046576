#include "models/layers/window_kernels.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "models/layers/row_sum.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/layers/window_kernels.cpp"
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

/// The gradient of each row of `own` gains the rows of `other` that it met.
void add_meetings(const std::vector<Meeting>& meetings, int32_t Meeting::* own_row, RowsAndGradients own,
                  int32_t Meeting::* other_row, RowsAndGradients other, int64_t width) {
  std::vector<int64_t> ends(own.rows + 2);
  for (const Meeting& meeting : meetings) ++ends[meeting.*own_row + 2];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<const float*> rows(meetings.size());
  std::vector<float> factors(meetings.size());
  for (const Meeting& meeting : meetings) {
    const int64_t place = ends[meeting.*own_row + 1]++;
    rows[place] = other.values + meeting.*other_row * width;
    factors[place] = meeting.gradient;
  }
  at::parallel_for(0, own.rows, 64, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      add_weighted_rows(own.gradients + row * width, rows.data() + ends[row], factors.data() + ends[row],
                        ends[row + 1] - ends[row], width);
    }
  });
}

}  // namespace

void find_best_windows(const Windows& windows, const float* projected, float* maxima, float* best) {
  const int64_t columns = std::ssize(windows.widths) * windows.filters;
  at::parallel_for(0, windows.texts, 16, [&](int64_t begin, int64_t end) {
    for (int64_t text = begin; text < end; ++text) {
      HWY_DYNAMIC_DISPATCH(pool_text)
      (windows, windows.tokens + text * windows.length, projected, maxima + text * columns, best + text * columns);
    }
  });
}

void back_through_windows(const Windows& windows, const float* best, const float* of_maxima, RowsAndGradients words,
                          RowsAndGradients taps, int64_t width) {
  const auto meetings = list_meetings(windows, best, of_maxima);
  add_meetings(meetings, &Meeting::tap, taps, &Meeting::word, words, width);
  add_meetings(meetings, &Meeting::word, words, &Meeting::tap, taps, width);
}

}  // namespace hearsay::models
#endif
