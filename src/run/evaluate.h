#pragma once

#include <string>
#include <vector>

#include "dist/group.h"

namespace hearsay::run {

struct EvaluateOptions {
  std::string run;
  std::vector<std::string> overrides;
  /// Durations with commas between them.
  std::string cutoffs;
  /// Trains a model for each deadline.
  bool retrain = false;
  bool json = false;
  bool force = false;
};

/// Collective. Scores a finished run on its test stories, or on another corpus, at each deadline and then uncut. A
/// curve of the run's own goes into its folder and its report. Returns what rank 0 should print.
std::string evaluate(const EvaluateOptions& options, const dist::Group& group);

}  // namespace hearsay::run
