#pragma once

#include <functional>
#include <memory>

#include "models/estimator.h"
#include "train/history.h"
#include "train/optimiser.h"
#include "train/snapshot.h"

namespace hearsay::train {

/// Trains a model by data-parallel steps, and keeps its best epoch. The batches, their order and their dropout are
/// keyed by seed, step and story, so the number of ranks changes only the rounding.
class Loop : public models::Estimator {
 public:
  using Observer = std::function<void(const History&)>;

  /// The task must outlive it. It keeps the news graphs in `cache`, and calls `after_epoch` after each.
  Loop(std::unique_ptr<models::Model> model, const models::Task& task, const Settings& settings,
       const base::Path& cache, Observer after_epoch);

  void fit(const checkpoint::Hook& maybe_checkpoint) override;
  metrics::Probabilities predict(std::span<const corpus::Row> stories) override;
  models::Tuned tuned() const override { return {{"epochs", history_.best() + 1}}; }
  void persist(checkpoint::Archive& archive) override;
  void save(checkpoint::Archive& archive) override;

  const models::Model& model() const { return *model_; }
  const History& history() const { return history_; }

 private:
  void train_epoch(const checkpoint::Hook& maybe_checkpoint);
  void validate();

  std::unique_ptr<models::Model> model_;
  const models::Task& task_;
  Settings settings_;
  Observer after_epoch_;
  RecordStore store_;
  TrainStep passes_;
  Optimiser optimiser_;
  Snapshot best_;
  History history_;
  /// The epoch in progress, and its next step.
  Epoch epoch_;
  int64_t step_ = 0;
};

}  // namespace hearsay::train
