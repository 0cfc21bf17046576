#pragma once

#include "report/page.h"
#include "report/results.h"

namespace hearsay::report {

/// A run's headline figures, its scores beside the baselines, and its scores by class, from its metrics.json.
void add_scores(Page& page, const Json& metrics, const std::string& model);

}  // namespace hearsay::report
