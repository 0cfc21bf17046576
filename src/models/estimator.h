#pragma once

#include <optional>
#include <span>

#include "checkpoint/manager.h"
#include "corpus/evidence.h"
#include "metrics/scores.h"
#include "models/task.h"

namespace hearsay::models {

/// Threads in, probabilities out. eval::DistributedPredictor divides the stories among the ranks, and all ranks then
/// call it equally often, each with stories of its own or with none.
class Predictor {
 public:
  virtual ~Predictor() = default;

  /// A thread's result depends on that thread and on the corpus's users alone. Threads may have been cut or had parts
  /// taken out.
  virtual metrics::Probabilities predict(std::span<const corpus::Thread> threads) = 0;
  /// A model that has encoded its training corpus already may answer for its stories by row. Otherwise they are read.
  virtual std::optional<metrics::Probabilities> predict_encoded(std::span<const corpus::Row> /*stories*/) {
    return std::nullopt;
  }
  /// From now on the threads are altered copies of a story that has this evidence. A model that scores thin stories in
  /// another way should score the copies as it does the story, so that they can be compared.
  virtual void expect_copies(corpus::EvidenceSet /*of_story*/) {}
};

/// Learns a task's labels, and then predicts. Every call is collective.
class Estimator : public Predictor {
 public:
  virtual void fit(const checkpoint::Hook& maybe_checkpoint) = 0;
  /// After a fold's fit: what the final fit should take over, as Task::tuned.
  virtual Tuned tuned() const { return {}; }
  /// The fitted model, for Recipe::load().
  virtual checkpoint::StateDict state_dict() const = 0;

  /// A fit in progress, for a checkpoint. Without it, a fit that was stopped starts again.
  virtual checkpoint::StateDict training_state() const { return {}; }
  virtual void load_training_state(const checkpoint::StateDict& /*state*/) {}
};

}  // namespace hearsay::models
