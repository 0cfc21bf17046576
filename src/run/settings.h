#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checkpoint/manager.h"
#include "dist/resources.h"
#include "models/settings.h"
#include "split/split.h"
#include "train/settings.h"

namespace hearsay::run {

/// The larger files of a run's folder. No key sets these: only a sweep leaves any out.
struct Outputs {
  bool model = true;
  /// After folds, a fit on all labelled stories, for its model or its embeddings.
  bool final_fit = true;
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
  /// A run whose splits this one takes, in place of those in its own folder. No key sets it.
  std::string splits_from;
  /// Whether files of the folder that no run wrote may be replaced. No key sets it.
  bool force = false;
  /// The file or the preset that load() read.
  std::string config;
  /// The keys that were given, from which the rest was read.
  base::Document document;

  /// Refuses an unknown key, a bad value, or settings that name no corpus. `out` defaults to runs/CONFIG.
  static Settings load(const std::string& config, const std::vector<std::string>& overrides);
  static Settings from(const base::Document& given);

  /// Binds every key to these settings.
  base::Schema schema(const base::Document& given);
  base::Document resolved() const;
  /// Every setting, with what it was declared to affect.
  std::map<std::string, base::Setting> described() const;
};

}  // namespace hearsay::run
