#pragma once

#include "eval/result.h"
#include "report/page.h"

namespace hearsay::report {

/// Adds a run's headline figures, its scores beside the baselines', and its scores by class.
void add_scores(Page& page, const eval::RunResult& result, const std::string& model);

/// The early-detection curve of each of a model's runs that has one.
struct ModelCurves {
  std::string name;
  std::vector<eval::DetectionCurve> runs;
};

/// Adds a section with a curve for each model. If none has any, it gives the command that makes one for `folder`.
void add_deadlines(Page& page, const std::vector<ModelCurves>& models, const std::string& folder);

}  // namespace hearsay::report
