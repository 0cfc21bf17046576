#pragma once

#include <memory>
#include <optional>

#include "eval/familiarity.h"
#include "run/job.h"

namespace hearsay::train {
class Loop;
}

namespace hearsay::run {

/// A paused run's best epoch so far. Nothing if the run went on to its end.
using Interim = std::optional<train::Epoch>;

/// A model on one task, from its first step to the files that it leaves. Every call is collective.
class Fit {
 public:
  /// Resumes from the folder's last checkpoint. Only if it `may_pause` does a sweep's rung stop it.
  Fit(models::Task task, const Settings& settings, const Job& job, const Folder& folder, bool may_pause);
  Fit(const Fit&) = delete;
  Fit& operator=(const Fit&) = delete;

  Interim run(Recorder& record);
  /// As `predict` would answer, unless the settings ask for the bare model's answers.
  metrics::Probabilities predict(std::span<const corpus::Row> stories) const;
  /// Writes model/ and embeddings.h5, as far as the settings keep them.
  void save(Recorder& record);

  models::Tuned tuned() const { return estimator_->tuned(); }
  checkpoint::Hook maybe_checkpoint() {
    return [this] { keeper_.maybe_checkpoint(); };
  }

 private:
  void after_epoch(const train::History& history);

  models::Task task_;
  const Settings& settings_;
  const Job& job_;
  const Folder& folder_;
  bool may_pause_;
  Interim interim_;
  eval::Familiarity familiarity_;
  std::unique_ptr<models::Estimator> estimator_;
  const train::Loop* loop_;
  checkpoint::CheckpointManager keeper_;
};

}  // namespace hearsay::run
