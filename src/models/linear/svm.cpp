#include "models/linear/svm.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "models/linear/coordinate_descent.h"
#include "models/linear/features.h"

namespace hearsay::models::linear {
namespace {

double dot(std::span<const Term> row, std::span<const float> weights) {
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

}  // namespace

void Svm::fit(std::span<const std::pair<Svm*, Cost>> svms, const Data& data, int threads) {
  const int64_t each = std::ssize(svms[0].first->weights_);
  const int64_t count = std::ssize(svms) * each;
  const int64_t together = std::min<int64_t>(kMostTogether, (count + threads - 1) / threads);
  base::parallel_for((count + together - 1) / together, threads, [&](int64_t job, int) {
    std::vector<BinaryProblem> problems;
    for (int64_t i = job * together; i < std::min((job + 1) * together, count); ++i) {
      const auto& [svm, cost] = svms[i / each];
      const auto chosen = static_cast<int32_t>(i % each);
      svm->weights_[chosen].resize(data.columns);
      auto& costs = problems.emplace_back(std::vector<float>(data.rows.size()), svm->weights_[chosen]).signed_costs;
      for (size_t row = 0; row < costs.size(); ++row)
        costs[row] = static_cast<float>(data.labels[row] == chosen ? cost(row, chosen) : -cost(row, chosen));
    }
    solve_together(data.rows, problems, data.hinge);
  });
}

std::vector<double> Svm::scores(std::span<const Term> row) const {
  std::vector<double> all(weights_.size());
  std::ranges::transform(weights_, all.begin(), [&](const auto& weights) { return dot(row, weights); });
  if (all.size() == 1) all.push_back(-all[0]);
  return all;
}

checkpoint::StateDict Svm::state_dict() const {
  checkpoint::StateDict state;
  for (size_t c = 0; c < weights_.size(); ++c) state.add(floats_state("class" + std::to_string(c), weights_[c]));
  return state;
}

void Svm::load_state_dict(const checkpoint::StateDict& state) {
  for (size_t c = 0; c < weights_.size(); ++c) weights_[c] = load_floats(state, "class" + std::to_string(c));
}

void balance(std::span<double> weights, std::span<const int32_t> labels, int64_t classes, double strength) {
  std::vector<double> sums(classes);
  for (size_t i = 0; i < weights.size(); ++i) sums[labels[i]] += weights[i];
  double before = 0;
  double after = 0;
  for (size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] == 0) continue;
    before += weights[i];
    after += weights[i] /= std::pow(sums[labels[i]], strength);
  }
  if (after == 0) return;
  for (double& weight : weights) weight *= before / after;
}

}  // namespace hearsay::models::linear
