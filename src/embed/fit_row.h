#pragma once

#include <cstdint>
#include <span>

namespace hearsay::embed {

/// Σ |weights[i]| × |rows[i]|².
float weighted_squares(std::span<const float* const> rows, std::span<const float> weights, int64_t width);

/// Fits one input row, which starts at zero, to fixed context rows by gradient ascent on the skip-gram objective. A row
/// with a negative weight is a negative sample.
void fit_row(std::span<const float* const> rows, std::span<const float> weights, float rate, int64_t width,
             float* fitted);

}  // namespace hearsay::embed
