#pragma once

#include <cstdint>
#include <span>

namespace hearsay::embed {

/// Σ |weights[i]| × |rows[i]|².
float weighted_squares(std::span<const float* const> rows, std::span<const float> weights, int64_t width);

/// Fits one input row, which starts at zero, to fixed context rows by gradient ascent. A weight below zero marks a
/// negative.
void fit_row(std::span<const float* const> rows, std::span<const float> weights, float rate, int64_t width,
             float* fitted);

}  // namespace hearsay::embed
