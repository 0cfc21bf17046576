#include "models/somps/scaler.h"

#include <algorithm>
#include <cmath>

namespace hearsay::models::somps {

void Scaler::observe(std::span<const float> rows) {
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    double* own = &sums[i % columns() * kMoments];
    const double value = rows[i];
    ++own[std::isnan(value) ? kMissing : kKnown];
    if (std::isnan(value)) continue;
    own[kSum] += value;
    own[kSquares] += value * value;
  }
}

void Scaler::apply(std::span<const float> rows, float* out) const {
  for (int64_t column = 0; column < columns(); ++column) {
    const double* own = &sums[column * kMoments];
    const double known = std::max(own[kKnown], 1.0);
    const double mean = own[kSum] / known;
    const double variance = own[kSquares] / known - mean * mean;
    const double scale = variance < 1e-9 ? 0 : column < flags_ ? 1 : 1 / std::sqrt(variance);
    const bool marks = own[kMissing] > 0 && own[kKnown] > 0;
    for (int64_t row = 0; row < std::ssize(rows) / columns(); ++row) {
      const float value = rows[row * columns() + column];
      out[row * width() + column] = std::isnan(value) ? 0 : static_cast<float>((value - mean) * scale);
      out[row * width() + columns() + column] = std::isnan(value) && marks ? 1 : 0;
    }
  }
}

}  // namespace hearsay::models::somps
