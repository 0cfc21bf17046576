#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace hearsay::models::somps {

/// Standardises rows in which NaN is missing. A row becomes its values, with 0 for the missing, and then a mark for
/// each that is missing. A value or a mark that never varied in training stays 0, since its weights learnt nothing.
class Scaler {
 public:
  /// The first `flags` columns are only centred: a rare flag would be dozens of deviations from its mean.
  Scaler(int64_t columns, int64_t flags) : sums(columns * kMoments), flags_(flags) {}

  void observe(std::span<const float> rows);
  void apply(std::span<const float> rows, float* out) const;

  int64_t width() const { return 2 * columns(); }

  /// All of its state: for each column, a sum for each Moment.
  std::vector<double> sums;

 private:
  enum Moment : int64_t { kMissing, kKnown, kSum, kSquares, kMoments };
  int64_t columns() const { return std::ssize(sums) / kMoments; }

  int64_t flags_;
};

}  // namespace hearsay::models::somps
