#pragma once

#include <optional>

#include "run/folder/folder.h"
#include "train/history.h"

namespace hearsay::run {

// Each of these is collective. It begins the run in `settings.out`, resumes it, or finds it finished, and returns its
// result on rank 0.

/// Embeds if the model needs it, trains and scores. With folds but no fold, does so for each, pools the results, and
/// makes a final fit on all labelled stories.
eval::RunResult train(const Settings& given, const dist::Group& group);
/// Trains MetaPath2Vec alone.
eval::RunResult embed(const Settings& given, const dist::Group& group);

/// What a sweep gives one of its trials.
struct Trial {
  Inputs inputs;
  /// Where the trials keep the work that they share.
  base::Path shared;
  /// On rank 0, the claim on `settings.out`.
  const checkpoint::Claim* claim = nullptr;
  /// Saves and returns after so many epochs, if the model would train for more.
  std::optional<int64_t> pause_after;
};

/// Collective. The same run as train(). If it has paused, returns its best epoch so far; with folds, their mean.
std::optional<train::Epoch> train_trial(const Settings& settings, const Trial& trial, const dist::Group& group);

}  // namespace hearsay::run
