#include "metrics/scores.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace hearsay::metrics {
namespace {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

double ratio(double part, double whole, double otherwise) { return whole > 0 ? part / whole : otherwise; }

/// The chance that a story of the class outscores one of another, with ties counting half.
double auc_of(const Probabilities& probabilities, std::span<const int32_t> labels, int32_t label) {
  std::vector<double> inside;
  std::vector<double> outside;
  for (int64_t i = 0; i < std::ssize(labels); ++i)
    (labels[i] == label ? inside : outside).push_back(probabilities.of(i)[label]);
  std::ranges::sort(outside);
  double wins = 0;
  for (const double value : inside) {
    const auto tied = std::ranges::equal_range(outside, value);
    wins += static_cast<double>(tied.begin() - outside.begin()) + static_cast<double>(tied.size()) / 2;
  }
  return ratio(wins, static_cast<double>(inside.size() * outside.size()), kUndefined);
}

}  // namespace

int32_t Probabilities::predicted(int64_t story) const {
  const auto row = of(story);
  return static_cast<int32_t>(std::ranges::max_element(row) - row.begin());
}

Scores score(const Probabilities& probabilities, std::span<const int32_t> labels) {
  const int64_t classes = probabilities.classes;
  Scores scores{.count = std::ssize(labels), .confusion = std::vector(classes, std::vector<int64_t>(classes))};
  for (int64_t i = 0; i < scores.count; ++i) {
    ++scores.confusion[labels[i]][probabilities.predicted(i)];
    scores.loss -= std::log(std::max(probabilities.of(i)[labels[i]], 1e-15));
  }
  double present = 0;
  double ranked = 0;
  for (int32_t c = 0; c < classes; ++c) {
    const double right = scores.confusion[c][c];
    double actual = 0;
    double predicted = 0;
    for (int32_t other = 0; other < classes; ++other) {
      actual += scores.confusion[c][other];
      predicted += scores.confusion[other][c];
    }
    const ClassScores own{ratio(right, predicted, 0), ratio(right, actual, 0), ratio(2 * right, actual + predicted, 0),
                          auc_of(probabilities, labels, c), static_cast<int64_t>(actual)};
    scores.classes.push_back(own);
    scores.accuracy += right;
    scores.macro_f1 += own.f1;
    present += actual + predicted > 0 ? 1 : 0;
    scores.auc += std::isnan(own.auc) ? 0 : own.auc;
    ranked += std::isnan(own.auc) ? 0 : 1;
  }
  scores.accuracy = ratio(scores.accuracy, scores.count, kUndefined);
  scores.loss = ratio(scores.loss, scores.count, kUndefined);
  scores.macro_f1 = ratio(scores.macro_f1, present, kUndefined);
  scores.auc = ratio(scores.auc, ranked, kUndefined);
  return scores;
}

}  // namespace hearsay::metrics
