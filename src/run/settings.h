#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checkpoint/keeper.h"
#include "dist/resources.h"
#include "models/settings.h"
#include "split/split.h"
#include "train/settings.h"

namespace hearsay::run {

/// The larger files of a run's folder. No key sets these: only a sweep leaves any out.
struct Outputs {
  bool model = true;
  bool embeddings = true;
  bool split = true;
  bool report = true;
  bool tensorboard = true;
};

/// Every setting of a run.
struct Settings {
  std::string corpus;
  std::string out;
  int64_t seed = 0;
  std::optional<base::Duration> cutoff;
  corpus::Start cutoff_from = corpus::Start::kStory;
  dist::Settings dist;
  checkpoint::Settings checkpoint;
  split::Settings split;
  models::Settings model;
  train::Settings train;
  Outputs outputs;

  /// Refuses an unknown key, a bad value, or settings that name no corpus. `out` defaults to runs/CONFIG.
  static Settings load(const std::string& config, const std::vector<std::string>& overrides);
  static Settings from(const base::Document& document);

  /// Binds every key to these settings.
  base::Schema schema(const base::Document& document);
  base::Document resolved() const;
};

}  // namespace hearsay::run
