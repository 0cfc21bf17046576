#pragma once

#include <memory>
#include <optional>

#include "eval/familiarity.h"
#include "run/job.h"
#include "train/history.h"

namespace hearsay::run {

/// A paused run's best epoch so far. Nothing if the run went on to its end.
using Interim = std::optional<train::Epoch>;

/// A model on one task, from its first step to the files that it leaves. Every call is collective.
class Fit {
 public:
  /// Resumes from the folder's last checkpoint. With `may_pause`, a sweep's halving can stop it after some epochs.
  Fit(models::Task task, const Settings& settings, const Job& job, const Folder& folder, bool may_pause);
  Fit(const Fit&) = delete;
  Fit& operator=(const Fit&) = delete;

  Interim run(Recorder& recorder);
  /// As `predict` would answer, unless the settings ask for the bare model's answers.
  metrics::Probabilities predict(std::span<const corpus::Row> stories) const;
  /// Writes model/ and embeddings.h5, as far as the settings keep them.
  void save(Recorder& recorder);

  models::Tuned tuned() const { return estimator_->tuned(); }
  checkpoint::Hook maybe_checkpoint() {
    return [this] { checkpoints_.maybe_checkpoint(); };
  }

 private:
  std::unique_ptr<models::Estimator> make_estimator();
  metrics::Scores validate(models::Predictor& predictor) const;
  Interim find_interim() const;
  void after_epoch();
  void save_model() const;

  models::Task task_;
  const Settings& settings_;
  const Job& job_;
  const Folder& folder_;
  bool may_pause_;

  eval::Familiarity familiarity_;
  /// These two stay empty unless the model is a network.
  train::History history_;
  std::vector<std::shared_ptr<embed::Stage>> embeddings_;
  std::unique_ptr<models::Estimator> estimator_;
  checkpoint::CheckpointManager checkpoints_;
};

}  // namespace hearsay::run
