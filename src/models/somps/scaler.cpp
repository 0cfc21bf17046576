#include "models/somps/scaler.h"

#include <cmath>

#include "base/tensors.h"

namespace hearsay::models::somps {

void Scaler::observe(std::span<const float> rows) {
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    double* sums = &sums_[i % columns() * kMoments];
    const double value = rows[i];
    ++sums[std::isnan(value) ? kMissing : kKnown];
    if (std::isnan(value)) continue;
    sums[kSum] += value;
    sums[kSquares] += value * value;
  }
}

void Scaler::agree(const dist::Group& group) {
  const at::Tensor sums = base::to_tensor(sums_);
  group.all_reduce(sums);
  sums_ = base::to_vector<double>(sums);
}

void Scaler::apply(std::span<const float> rows, float* out) const {
  for (int64_t column = 0; column < columns(); ++column) {
    const double* sums = &sums_[column * kMoments];
    const double known = std::max(sums[kKnown], 1.0);
    const double mean = sums[kSum] / known;
    const double variance = sums[kSquares] / known - mean * mean;
    const double scale = variance < 1e-9 ? 0 : column < flags_ ? 1 : 1 / std::sqrt(variance);
    const bool marks = sums[kMissing] > 0 && sums[kKnown] > 0;
    for (int64_t row = 0; row < std::ssize(rows) / columns(); ++row) {
      const float value = rows[row * columns() + column];
      out[row * width() + column] = std::isnan(value) ? 0 : static_cast<float>((value - mean) * scale);
      out[row * width() + columns() + column] = std::isnan(value) && marks ? 1 : 0;
    }
  }
}

}  // namespace hearsay::models::somps
