#pragma once

#include <functional>

#include "models/estimator.h"
#include "models/settings.h"

namespace hearsay::models {

/// Applies a network in evaluation mode.
class NetworkPredictor : public Predictor {
 public:
  /// Collective.
  NetworkPredictor(Model model, const Task& task);

  metrics::Probabilities predict(std::span<const corpus::Thread> threads) override;
  /// Collective. Predicts for `count` stories of this rank, which `encode(first, size)` gives a block at a time.
  metrics::Probabilities predict(int64_t count, const std::function<Encoded(int64_t, int64_t)>& encode) const;

 private:
  void predict_block(const Encoded& encoded, int64_t batches, std::span<double> probabilities) const;

  Model model_;
  int64_t classes_;
  dist::Resources resources_;
  int64_t batch_size_;
};

}  // namespace hearsay::models
