#include "models/linear/svm.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "base/random.h"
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

std::vector<float> separate(const Svm::Problem& problem, int32_t chosen) {
  constexpr int kMaxPasses = 200;
  constexpr double kTolerance = 0.005;
  struct Example {
    const Bag* row;
    double sign;
    double ridge;
    double squares = 0;
    double dual = 0;
  };
  std::vector<Example> examples;
  for (size_t i = 0; i < problem.rows.size(); ++i) {
    const double cost = problem.cost(i, chosen);
    if (cost == 0) continue;
    examples.push_back({&problem.rows[i], problem.labels[i] == chosen ? 1.0 : -1.0, 0.5 / cost});
    for (const Term& term : problem.rows[i]) examples.back().squares += term.value * term.value;
  }
  std::vector<float> weights(problem.columns);
  base::Random random(0, base::Purpose::kBatchOrder);
  double steepest = kTolerance;
  for (int pass = 0; pass < kMaxPasses && steepest >= kTolerance; ++pass) {
    steepest = 0;
    random.shuffle(examples);
    for (auto& [row, sign, ridge, squares, dual] : examples) {
      const double slope = sign * dot(*row, weights) - 1 + ridge * dual;
      double step = -slope / (squares + ridge);
      if (problem.hinge) step = std::max(step, -dual);
      if (step == 0) continue;
      steepest = std::max(steepest, std::abs(slope));
      dual += step;
      const auto change = static_cast<float>(sign * step);
      for (const Term& term : *row) weights[term.key] += change * term.value;
    }
  }
  return weights;
}

}  // namespace

void Svm::fit(const Problem& problem, int threads) {
  base::parallel_for(std::ssize(weights_), threads,
                     [&](int64_t c, int) { weights_[c] = separate(problem, static_cast<int32_t>(c)); });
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
