#pragma once

#include "eval/predictions.h"

namespace hearsay::run {

std::string predictions_csv(const eval::Predictions& predictions);
/// Reads what predictions_csv() wrote, which has neither groups nor folds.
eval::Predictions read_predictions(const base::Path& path);

/// `id,split` for every story.
std::string split_csv(const split::Split& split);
/// `id,split,fold`: each story's part in the final fit, and the fold that tests it.
std::string split_csv(const std::vector<split::Split>& folds);

}  // namespace hearsay::run
