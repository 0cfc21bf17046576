#pragma once

#include <array>
#include <span>
#include <vector>

#include "metrics/bootstrap.h"

namespace hearsay::metrics {

/// A model's predictions for some test stories, counted by unit and class. Several runs may be added, each with a
/// weight.
class UnitCounts {
 public:
  UnitCounts(int32_t units, int64_t classes);

  /// `columns` maps each of the scorer's classes to its index among this table's classes.
  void add(const Scorer& scorer, const Units& units, std::span<const int64_t> columns, double weight = 1);

 private:
  friend std::array<double, 2> paired_permutation_test(const UnitCounts&, const UnitCounts&);

  struct Count {
    double right = 0;
    /// The stories of the class, and those predicted to be: the denominator of F1.
    double involved = 0;
  };

  int32_t units_;
  int64_t classes_;
  std::vector<Count> counts_;
};

/// Two models that differ on more units than this are tested on a sample of the swaps.
constexpr int32_t kMaxExactUnits = 16;

/// Two-sided p-values for the difference in accuracy and in macro-F1. If the models are equally good, swapping their
/// predictions on whole units changes nothing; p is the share of all such swaps that give a difference as large.
std::array<double, 2> paired_permutation_test(const UnitCounts& a, const UnitCounts& b);

/// The smallest p-value that the test can give with so many units.
double least_p(int32_t units);

/// Holm's correction, for a family of tests.
std::vector<double> holm(std::span<const double> p_values);

}  // namespace hearsay::metrics
