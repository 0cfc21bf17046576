#pragma once

#include "eval/assessment.h"
#include "eval/predictions.h"
#include "run/folder/folder.h"
#include "train/history.h"

namespace hearsay::run {

/// Collective. Prints the last epoch's scores, and adds them to log.jsonl and to TensorBoard's events.
void log_epoch(const train::History& history, const Settings& settings, const Folder& folder);

/// Collective. Scores the predictions into `result`, writes the report, and marks the run as finished.
void finish_run(eval::RunResult result, const eval::RunPredictions& predictions, const Settings& settings,
                const corpus::Corpus& corpus, const Folder& folder);

/// Writes a finished run's report.html again, from what its folder now holds. Not collective.
void rewrite_report(const base::Path& folder, const corpus::Corpus& corpus);

std::string predictions_csv(const eval::Predictions& predictions);
/// Reads what predictions_csv() wrote, which has neither groups nor folds.
eval::Predictions read_predictions(const base::Path& path);

/// `id,split` for every story.
std::string split_csv(const split::Split& split);
/// `id,split,fold`: each story's part in the final fit, and the fold that tests it.
std::string split_csv(const std::vector<split::Split>& folds);

}  // namespace hearsay::run
