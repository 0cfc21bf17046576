#pragma once

#include <span>

#include "checkpoint/keeper.h"
#include "corpus/schema.h"
#include "metrics/scores.h"

namespace hearsay::train {

/// Something that learns a task's labels. Every call is collective, and gives every rank the same result.
class Estimator {
 public:
  virtual ~Estimator() = default;

  /// Goes on from wherever persist() has left it.
  virtual void fit(const checkpoint::Pause& pause) = 0;
  virtual metrics::Probabilities predict(std::span<const corpus::Row> stories) = 0;

  /// Saves or loads a fit in progress.
  virtual void persist(checkpoint::Archive& archive) = 0;
  /// Saves the finished model.
  virtual void save(checkpoint::Archive& archive) = 0;
};

}  // namespace hearsay::train
