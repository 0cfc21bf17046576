#pragma once

#include "models/network_predictor.h"
#include "train/history.h"
#include "train/optimiser.h"
#include "train/snapshot.h"

namespace hearsay::train {

/// Trains a network by data-parallel steps, and keeps its best epoch. The batches, their order and their dropout are
/// keyed by seed, step and story, so the number of ranks changes only the rounding.
class Trainer : public models::Estimator {
 public:
  struct Callbacks {
    /// Collective. Scores the model on the validation stories.
    std::function<metrics::Scores(models::Predictor&)> validate;
    std::function<void()> after_epoch;
  };

  /// The task and the history, to which it adds each epoch, must outlive it. It keeps the records in `cache`.
  Trainer(models::Model model, const models::Task& task, const Settings& settings, const base::Path& cache,
          History& history, Callbacks callbacks);

  void fit(const checkpoint::Hook& maybe_checkpoint) override;
  metrics::Probabilities predict(std::span<const corpus::Thread> threads) override {
    return predictor_.predict(threads);
  }
  std::optional<metrics::Probabilities> predict_encoded(std::span<const corpus::Row> stories) override;
  models::Tuned tuned() const override { return {{"epochs", history_.best() + 1}}; }

  checkpoint::StateDict state_dict() const override;
  checkpoint::StateDict training_state() const override;
  void load_training_state(const checkpoint::StateDict& state) override;

 private:
  void train_epoch(const checkpoint::Hook& maybe_checkpoint);
  void broadcast_buffers() const;
  /// The tables that take gradients, but for those that an embedding stage saves itself.
  std::vector<models::LookupTable> own_tables() const;

  models::Model model_;
  const models::Task& task_;
  Settings settings_;
  History& history_;
  Callbacks callbacks_;
  RecordStore store_;
  TrainStep train_step_;
  Optimiser optimiser_;
  models::NetworkPredictor predictor_;
  Snapshot best_;
  /// The epoch in progress, and its next step.
  Epoch epoch_;
  int64_t step_ = 0;
};

}  // namespace hearsay::train
