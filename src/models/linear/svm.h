#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "checkpoint/state_dict.h"
#include "models/linear/terms.h"

namespace hearsay::models::linear {

/// A one-vs-rest linear SVM with the squared hinge loss.
class Svm {
 public:
  struct Data {
    std::span<const Bag> rows;
    std::span<const int32_t> labels;
    int64_t columns;
    /// Without the hinge, it is ridge regression.
    bool hinge = true;
  };
  /// Of a row, when that class is set against the rest. A row that costs 0 is left out.
  using Cost = std::function<double(size_t row, int32_t chosen)>;

  explicit Svm(int64_t classes) : weights_(classes == 2 ? 1 : classes) {}

  /// Fits each SVM with its own costs. Several at once, such as those of folds, share their passes over the rows.
  static void fit(std::span<const std::pair<Svm*, Cost>> svms, const Data& data, int threads);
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
