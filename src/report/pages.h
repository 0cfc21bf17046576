#pragma once

#include "base/document.h"
#include "corpus/corpus.h"
#include "eval/comparison.h"
#include "eval/predictions.h"
#include "eval/result.h"
#include "report/page.h"
#include "report/table.h"

namespace hearsay::report {

/// What a run's page is made from.
struct RunView {
  /// The run itself, or one of its folds.
  struct Fit {
    eval::Timing timing;
    std::vector<eval::EpochResult> epochs;
  };

  base::Path folder;
  base::Document settings;
  const split::Settings& split;
  const eval::RunResult& result;
  const eval::Predictions& predictions;
  /// Without it the page has no map, and no story's text.
  const std::optional<corpus::Corpus>& corpus;
  std::vector<eval::DetectionCurve> curves;
  std::vector<Fit> fits;
};

std::string run_page(const RunView& run);

/// The test scores, the gains if there are any, and F1 by class.
std::vector<Table> comparison_tables(const eval::Comparison& comparison);
std::string comparison_page(const eval::Comparison& comparison);
/// All the figures in one table, with a single number in each cell.
Table comparison_csv_table(const eval::Comparison& comparison);
/// Whether this is the first line of such a table as CSV, with no column added.
bool is_comparison_header(std::string_view line);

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
