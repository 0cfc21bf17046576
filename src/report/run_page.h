#pragma once

#include "base/document.h"
#include "corpus/corpus.h"
#include "eval/predictions.h"
#include "eval/result.h"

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

}  // namespace hearsay::report
