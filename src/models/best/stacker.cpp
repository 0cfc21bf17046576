#include "models/best/stacker.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/linear/classifier.h"

namespace hearsay::models::best {

/// The loss, and its first and second derivatives.
struct Stacker::Slopes {
  double loss = 0;
  std::vector<double> gradient;
  /// Stories add to its lower triangle alone.
  std::vector<std::vector<double>> hessian;
};

Stacker::Stacker(std::vector<double> weights, int64_t classes)
    : opinions_(weights.size()), classes_(classes), parameters_(std::move(weights)) {
  parameters_.resize(opinions_ + classes_);
}

std::vector<double> Stacker::logits(std::span<const double> opinions) const {
  std::vector<double> sums(parameters_.end() - static_cast<int64_t>(classes_), parameters_.end());
  for (size_t j = 0; j < opinions_; ++j) {
    for (size_t c = 0; c < classes_; ++c) sums[c] += parameters_[j] * opinions[j * classes_ + c];
  }
  return sums;
}

void Stacker::add_story(Slopes& slopes, std::span<const double> opinions, int32_t label, double weight) const {
  std::vector<double> chances = logits(opinions);
  linear::softmax(chances);
  slopes.loss -= weight * std::log(chances[label]);
  // Each opinion, less its mean under the chances.
  std::vector<double> centred(std::from_range, opinions);
  for (size_t j = 0; j < opinions_; ++j) {
    const auto own = std::span(centred).subspan(j * classes_, classes_);
    const double mean = std::inner_product(own.begin(), own.end(), chances.begin(), 0.0);
    for (double& score : own) score -= mean;
    slopes.gradient[j] -= weight * own[label];
    for (size_t c = 0; c < classes_; ++c) {
      const double scale = weight * chances[c] * own[c];
      if (scale == 0) continue;
      for (size_t k = 0; k <= j; ++k) slopes.hessian[j][k] += scale * centred[k * classes_ + c];
      slopes.hessian[opinions_ + c][j] += scale;
    }
  }
  slopes.gradient[opinions_ + label] -= weight;
  for (size_t c = 0; c < classes_; ++c) {
    std::vector<double>& row = slopes.hessian[opinions_ + c];
    slopes.gradient[opinions_ + c] += weight * chances[c];
    row[opinions_ + c] += weight * chances[c];
    for (size_t k = 0; k <= c; ++k) row[opinions_ + k] -= weight * chances[c] * chances[k];
  }
}

std::vector<double> Stacker::newton_step(const Slopes& slopes) const {
  // Coordinate descent on the quadratic, since it can keep the weights from going below 0.
  constexpr int kSweeps = 1000;
  std::vector<double> step(parameters_.size());
  double largest_change = 1;
  for (int sweep = 0; sweep < kSweeps && largest_change > 1e-7; ++sweep) {
    largest_change = 0;
    for (size_t j = 0; j < step.size(); ++j) {
      const double before = step[j];
      const std::vector<double>& row = slopes.hessian[j];
      step[j] -= std::inner_product(row.begin(), row.end(), step.begin(), slopes.gradient[j]) / row[j];
      if (j < opinions_) step[j] = std::max(step[j], -parameters_[j]);
      largest_change = std::max(largest_change, std::abs(step[j] - before));
    }
  }
  return step;
}

void Stacker::fit(std::span<const double> opinions, std::span<const int32_t> labels, std::span<const double> weights) {
  constexpr int kSteps = 20;
  constexpr double kWeightPrecision = 0.3;
  constexpr double kBiasPrecision = 1;
  const std::vector<double> prior = parameters_;
  const size_t width = opinions_ * classes_;
  double least = std::numeric_limits<double>::infinity();
  std::vector<double> step(prior.size());
  for (int taken = 0; taken < kSteps; ++taken) {
    Slopes slopes{0, std::vector<double>(prior.size()), std::vector(prior.size(), std::vector<double>(prior.size()))};
    for (size_t j = 0; j < prior.size(); ++j) {
      slopes.hessian[j][j] = j < opinions_ ? kWeightPrecision : kBiasPrecision;
      slopes.gradient[j] = slopes.hessian[j][j] * (parameters_[j] - prior[j]);
      slopes.loss += slopes.gradient[j] * (parameters_[j] - prior[j]) / 2;
    }
    for (size_t i = 0; i < labels.size(); ++i) {
      if (weights[i] > 0) add_story(slopes, opinions.subspan(i * width, width), labels[i], weights[i]);
    }
    if (slopes.loss > least) {
      for (size_t j = 0; j < step.size(); ++j) parameters_[j] -= step[j] /= 2;
      continue;
    }
    if (least - slopes.loss < 1e-6) return;
    least = slopes.loss;
    for (size_t j = 0; j < prior.size(); ++j) {
      for (size_t k = 0; k < j; ++k) slopes.hessian[k][j] = slopes.hessian[j][k];
    }
    step = newton_step(slopes);
    for (size_t j = 0; j < step.size(); ++j) parameters_[j] += step[j];
  }
}

}  // namespace hearsay::models::best
