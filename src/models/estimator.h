#pragma once

#include <span>

#include "checkpoint/manager.h"
#include "corpus/evidence.h"
#include "corpus/schema.h"
#include "metrics/scores.h"
#include "models/task.h"

namespace hearsay::models {

/// Something that learns a task's labels. Every call is collective, and gives every rank the same result.
class Estimator {
 public:
  virtual ~Estimator() = default;

  /// Goes on from wherever persist() has left it.
  virtual void fit(const checkpoint::Hook& maybe_checkpoint) = 0;
  virtual metrics::Probabilities predict(std::span<const corpus::Row> stories) = 0;

  /// After a fold's fit: what the final fit should take over, as Task::tuned.
  virtual Tuned tuned() const { return {}; }

  /// Saves or loads a fit in progress.
  virtual void persist(checkpoint::Archive& archive) = 0;
  /// Saves the finished model, for Recipe::load().
  virtual void save(checkpoint::Archive& archive) = 0;
};

/// A saved model, applied to the threads of a corpus that it may never have seen.
class Predictor {
 public:
  virtual ~Predictor() = default;

  /// A thread's result depends on that thread and on the corpus's users alone. Threads may have been cut or had parts
  /// taken out. Collective: all ranks call it equally often, each with threads of its own, or none.
  virtual metrics::Probabilities predict(std::span<const corpus::Thread> threads) = 0;
  /// From now on the threads are altered copies of a story that has this evidence. A model that scores thin stories in
  /// another way should score the copies as it does the story, so that they can be compared.
  virtual void expect_copies(corpus::EvidenceSet /*of_story*/) {}
};

}  // namespace hearsay::models
