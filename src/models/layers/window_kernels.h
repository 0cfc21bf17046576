#pragma once

#include <cstdint>
#include <vector>

namespace hearsay::models {

/// The windows of some left-padded texts; see pool_windows.
struct Windows {
  const int32_t* tokens;
  int64_t texts;
  int64_t length;
  std::vector<int64_t> widths;
  int64_t filters;
};

/// `projected` is [words, Σ widths × filters]. Fills, as [texts, widths × filters], each filter's maximum and the
/// position at which its window starts.
void find_best_windows(const Windows& windows, const float* projected, float* maxima, float* best);

struct RowsAndGradients {
  const float* values;
  float* gradients;
  int64_t rows;
};

/// Adds to the gradients of the words and of the taps, whose rows are both `width` wide.
void back_through_windows(const Windows& windows, const float* best, const float* of_maxima, RowsAndGradients words,
                          RowsAndGradients taps, int64_t width);

}  // namespace hearsay::models
