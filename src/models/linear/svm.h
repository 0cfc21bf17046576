#pragma once

#include <functional>
#include <span>
#include <vector>

#include "checkpoint/state_dict.h"
#include "models/linear/terms.h"

namespace hearsay::models::linear {

/// A one-vs-rest linear SVM. It minimises |w|^2 / 2 + the sum of cost * max(0, 1 - sign * w.row)^2, by coordinate
/// descent on the dual.
class Svm {
 public:
  struct Problem {
    std::span<const Bag> rows;
    std::span<const int32_t> labels;
    int64_t columns;
    /// Of a row, when that class is set against the rest. A row that costs 0 is left out.
    std::function<double(size_t, int32_t)> cost;
    /// Without the max, it is ridge regression.
    bool hinge = true;
  };

  explicit Svm(int64_t classes) : weights_(classes == 2 ? 1 : classes) {}

  void fit(const Problem& problem, int threads);
  /// One for each class.
  std::vector<double> scores(std::span<const Term> row) const;
  checkpoint::StateDict state_dict() const;
  void load_state_dict(const checkpoint::StateDict& state);

 private:
  /// By class. With two classes only the first has weights, and the second's score is the opposite.
  std::vector<std::vector<float>> weights_;
};

/// Scales the stories' weights so that every class has an equal part of their total. A `strength` below 1 goes only
/// some of the way.
void balance(std::span<double> weights, std::span<const int32_t> labels, int64_t classes, double strength = 1);

}  // namespace hearsay::models::linear
