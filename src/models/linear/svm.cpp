#include "models/linear/svm.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.h"

namespace hearsay::models::linear {

double dot(const Bag& row, std::span<const float> weights) {
  // Two sums halve the wait for each addition.
  double even = 0;
  double odd = 0;
  size_t i = 0;
  for (; i + 1 < row.size(); i += 2) {
    even += row[i].value * weights[row[i].key];
    odd += row[i + 1].value * weights[row[i + 1].key];
  }
  return even + odd + (i < row.size() ? row[i].value * weights[row[i].key] : 0);
}

std::vector<float> fit_svm(std::span<const Bag> rows, std::span<const double> costs, int64_t columns) {
  constexpr int kMaxPasses = 200;
  constexpr double kTolerance = 0.005;
  std::vector<float> weights(columns);
  std::vector<double> duals(rows.size());
  std::vector<double> squares(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    for (const Term& term : rows[i]) squares[i] += term.value * term.value;
  }
  std::vector<size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  base::Random random(0, base::Purpose::kBatchOrder);
  double steepest = kTolerance;
  for (int pass = 0; pass < kMaxPasses && steepest >= kTolerance; ++pass) {
    steepest = 0;
    random.shuffle(order);
    for (const size_t i : order) {
      const double sign = std::copysign(1, costs[i]);
      const double ridge = 0.5 / std::abs(costs[i]);
      const double slope = sign * dot(rows[i], weights) - 1 + ridge * duals[i];
      const double step = std::max(-duals[i], -slope / (squares[i] + ridge));
      if (step == 0) continue;
      steepest = std::max(steepest, std::abs(slope));
      duals[i] += step;
      const auto change = static_cast<float>(sign * step);
      for (const Term& term : rows[i]) weights[term.key] += change * term.value;
    }
  }
  return weights;
}

}  // namespace hearsay::models::linear
