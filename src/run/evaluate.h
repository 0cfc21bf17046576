#pragma once

#include <string>
#include <vector>

#include "dist/group.h"
#include "eval/result.h"

namespace hearsay::run {

struct EvaluateOptions {
  std::string run;
  std::vector<std::string> overrides;
  /// Durations with commas between them.
  std::string cutoffs;
  /// Trains a model for each deadline.
  bool retrain = false;
  bool force = false;
};

/// Collective. Scores a finished run on its test stories, or on another corpus, at each deadline and then with no
/// cutoff. A curve on the run's own corpus is also added to its folder and its report. Only rank 0 gets the points.
eval::DetectionCurve evaluate(const EvaluateOptions& options, const dist::Group& group);

}  // namespace hearsay::run
