#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "dist/resources.h"
#include "embed/metapath2vec.h"
#include "run/assessment.h"
#include "run/folder.h"
#include "run/predictions.h"
#include "train/history.h"

namespace hearsay::run {

/// What metrics.json tells of a run. A part that the run does not have is null.
struct Record {
  const Inputs& inputs;
  const dist::Resources& resources;
  /// Started when this job began the run.
  base::Stopwatch clock;
  double prepare_seconds = 0;
  /// Of this job's embedding and training alone.
  double fit_seconds = 0;
  dist::Traffic traffic;
  const embed::Effort* embedding = nullptr;
  const train::History* history = nullptr;
  const Predictions* predictions = nullptr;
  std::vector<Predictions> folds;
  std::map<std::string, Predictions> baselines;
  nlohmann::ordered_json protocol;
  /// What a final fit took over from the folds.
  models::Tuned tuned;

  /// Runs the embedding or the training, and notes what it took.
  void measure(const std::function<void()>& fit);
  /// Collective. Only rank 0 gets the object.
  nlohmann::ordered_json json() const;
};

/// The contents of log.jsonl: a line for each epoch.
std::string log_lines(const train::History& history);

/// A few lines for a person, from a finished run's folder.
std::string summarise(const base::Path& folder);

}  // namespace hearsay::run
