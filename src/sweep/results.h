#pragma once

#include <string>

#include "sweep/outline.h"

namespace hearsay::sweep {

/// Writes leaderboard.csv, best.yaml and report.html, and returns a few lines for a person. Throws if there is no
/// winner.
std::string write_results(const base::Path& folder, const Outline& outline);

}  // namespace hearsay::sweep
