#pragma once

#include "dist/resources.h"
#include "embed/metapath2vec.h"
#include "eval/result.h"
#include "run/folder/folder.h"
#include "train/history.h"

namespace hearsay::run {

/// Notes what a run uses while it is under way.
struct Recorder {
  /// Runs the embedding or the training, and notes its time and its traffic between ranks.
  void measure(const std::function<void()>& fit);
  /// Collective. The run's result so far, which lacks only the scores.
  eval::RunResult result() const;

  const Inputs& inputs;
  const dist::Resources& resources;
  /// Started when this job began the run.
  base::Stopwatch clock;
  double prepare_seconds = 0;
  double fit_seconds = 0;
  dist::Traffic traffic;
  // These are null if the run has no embedding, or no epochs.
  const embed::Effort* embedding = nullptr;
  const train::History* history = nullptr;
};

}  // namespace hearsay::run
