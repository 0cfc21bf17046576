#pragma once

#include "eval/predictions.h"
#include "eval/result.h"

namespace hearsay::eval {

/// All that a run has predicted.
struct RunPredictions {
  /// With folds, these are pooled.
  Predictions model;
  std::vector<Predictions> folds;
  std::map<std::string, Predictions> baselines;
};

/// The scores of the validation or the test stories, with their bootstrap intervals.
PartScores assess(const Predictions& predictions, corpus::Part part);
/// Fills in the scores of the model, of its folds and of the baselines.
void assess(const RunPredictions& predictions, RunResult& result);

/// There is a split for each fold.
Protocol protocol_of(std::span<const split::Split> splits, const split::Settings& settings,
                     bool graph_saw_test_stories);

}  // namespace hearsay::eval
