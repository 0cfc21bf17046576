#pragma once

#include "report/comparison.h"
#include "run/predictions.h"

namespace hearsay::run {

/// Reads another tool's table of `id` and `predicted`, or `p_<class>`, or both, and matches it to one of the runs'
/// test sets, which gives the labels. `split` and `label` may be there too.
report::Answers read_outside_answers(const base::Path& path, const std::vector<Predictions>& test_sets);

}  // namespace hearsay::run
