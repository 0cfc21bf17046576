#include "models/best/stacker.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/linear/classifier.h"

namespace hearsay::models::best {

/// The loss, and its first and second derivatives.
struct Stacker::Derivatives {
  double loss = 0;
  std::vector<double> gradient;
  /// Stories add to its lower triangle alone.
  std::vector<std::vector<double>> hessian;
};

Stacker::Stacker(std::vector<double> weights, int64_t classes)
    : parameters(std::move(weights)), inputs_(parameters.size()), classes_(classes) {
  parameters.resize(inputs_ + classes_);
}

std::vector<double> Stacker::logits(std::span<const double> base_scores) const {
  std::vector<double> sums(parameters.end() - static_cast<int64_t>(classes_), parameters.end());
  for (size_t j = 0; j < inputs_; ++j) {
    for (size_t c = 0; c < classes_; ++c) sums[c] += parameters[j] * base_scores[j * classes_ + c];
  }
  return sums;
}

void Stacker::add_story(Derivatives& derivatives, std::span<const double> base_scores, int32_t label,
                        double weight) const {
  std::vector<double> probabilities = logits(base_scores);
  linear::softmax(probabilities);
  derivatives.loss -= weight * std::log(probabilities[label]);
  // Each base score, less its mean under the predicted probabilities.
  std::vector<double> centred(std::from_range, base_scores);
  for (size_t j = 0; j < inputs_; ++j) {
    const auto own = std::span(centred).subspan(j * classes_, classes_);
    const double mean = std::inner_product(own.begin(), own.end(), probabilities.begin(), 0.0);
    for (double& score : own) score -= mean;
    derivatives.gradient[j] -= weight * own[label];
    for (size_t c = 0; c < classes_; ++c) {
      const double scale = weight * probabilities[c] * own[c];
      if (scale == 0) continue;
      for (size_t k = 0; k <= j; ++k) derivatives.hessian[j][k] += scale * centred[k * classes_ + c];
      derivatives.hessian[inputs_ + c][j] += scale;
    }
  }
  derivatives.gradient[inputs_ + label] -= weight;
  for (size_t c = 0; c < classes_; ++c) {
    std::vector<double>& row = derivatives.hessian[inputs_ + c];
    derivatives.gradient[inputs_ + c] += weight * probabilities[c];
    row[inputs_ + c] += weight * probabilities[c];
    for (size_t k = 0; k <= c; ++k) row[inputs_ + k] -= weight * probabilities[c] * probabilities[k];
  }
}

std::vector<double> Stacker::newton_step(const Derivatives& derivatives) const {
  // Coordinate descent on the quadratic, since it can keep the weights from going below 0.
  constexpr int kSweeps = 1000;
  std::vector<double> step(parameters.size());
  double largest_change = 1;
  for (int sweep = 0; sweep < kSweeps && largest_change > 1e-7; ++sweep) {
    largest_change = 0;
    for (size_t j = 0; j < step.size(); ++j) {
      const double before = step[j];
      const std::vector<double>& row = derivatives.hessian[j];
      step[j] -= std::inner_product(row.begin(), row.end(), step.begin(), derivatives.gradient[j]) / row[j];
      if (j < inputs_) step[j] = std::max(step[j], -parameters[j]);
      largest_change = std::max(largest_change, std::abs(step[j] - before));
    }
  }
  return step;
}

void Stacker::fit(std::span<const double> base_scores, std::span<const int32_t> labels,
                  std::span<const double> weights) {
  constexpr int kSteps = 20;
  constexpr double kWeightPrecision = 0.3;
  constexpr double kBiasPrecision = 1;
  const std::vector<double> prior = parameters;
  const size_t width = inputs_ * classes_;
  double least = std::numeric_limits<double>::infinity();
  std::vector<double> step(prior.size());
  for (int taken = 0; taken < kSteps; ++taken) {
    Derivatives derivatives{0, std::vector<double>(prior.size()),
                            std::vector(prior.size(), std::vector<double>(prior.size()))};
    for (size_t j = 0; j < prior.size(); ++j) {
      derivatives.hessian[j][j] = j < inputs_ ? kWeightPrecision : kBiasPrecision;
      derivatives.gradient[j] = derivatives.hessian[j][j] * (parameters[j] - prior[j]);
      derivatives.loss += derivatives.gradient[j] * (parameters[j] - prior[j]) / 2;
    }
    for (size_t i = 0; i < labels.size(); ++i) {
      if (weights[i] > 0) add_story(derivatives, base_scores.subspan(i * width, width), labels[i], weights[i]);
    }
    if (derivatives.loss > least) {
      for (size_t j = 0; j < step.size(); ++j) parameters[j] -= step[j] /= 2;
      continue;
    }
    if (least - derivatives.loss < 1e-6) return;
    least = derivatives.loss;
    for (size_t j = 0; j < prior.size(); ++j) {
      for (size_t k = 0; k < j; ++k) derivatives.hessian[k][j] = derivatives.hessian[j][k];
    }
    step = newton_step(derivatives);
    for (size_t j = 0; j < step.size(); ++j) parameters[j] += step[j];
  }
}

}  // namespace hearsay::models::best
