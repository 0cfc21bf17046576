#pragma once

#include "eval/comparison.h"
#include "eval/predictions.h"

namespace hearsay::run {

/// Reads another tool's table of `id` and `predicted`, or `p_<class>`, or both, and matches it to one of the runs'
/// test sets, which gives the labels. `split` and `label` may be there too.
eval::TestPredictions read_external_predictions(const base::Path& path,
                                                const std::vector<eval::Predictions>& test_sets);

}  // namespace hearsay::run
