#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace hearsay::metrics {

/// A row for each story, and a column for each class.
struct Probabilities {
  int64_t classes = 0;
  std::vector<double> values;

  int64_t size() const { return std::ssize(values) / classes; }
  std::span<const double> of(int64_t story) const { return std::span(values).subspan(story * classes, classes); }
  /// The first of the likeliest classes.
  int32_t predicted(int64_t story) const;
};

/// The k of precision at k.
constexpr std::array<int64_t, 3> kDepths{10, 50, 100};

struct ClassScores {
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  /// Against all other classes; NaN unless both sides occur.
  double auc = 0;
  /// NaN unless the class occurs.
  double average_precision = 0;
  /// Among the k stories likeliest to be of the class, with a tie at the edge shared out. NaN if there are fewer.
  std::array<double, kDepths.size()> precision_at{};
  int64_t count = 0;
};

/// The stories whose predicted class has a probability within one tenth of the range.
struct Bin {
  double confidence = 0;
  double accuracy = 0;
  int64_t count = 0;
};

/// A score that no story defines is NaN.
struct Scores {
  int64_t count = 0;
  double accuracy = 0;
  /// Over the classes that occur or are predicted.
  double macro_f1 = 0;
  /// This and the next are means over the classes that have one.
  double auc = 0;
  double average_precision = 0;
  /// Mean cross-entropy.
  double loss = 0;
  /// Mean squared distance from the probabilities to the truth, from 0 to 2.
  double brier = 0;
  /// Mean gap between a bin's confidence and its accuracy, weighted by its count.
  double calibration_error = 0;
  std::array<Bin, 10> calibration;
  std::vector<ClassScores> classes;
  /// By true class, then by predicted class.
  std::vector<std::vector<int64_t>> confusion;
};

Scores score(const Probabilities& probabilities, std::span<const int32_t> labels);

}  // namespace hearsay::metrics
