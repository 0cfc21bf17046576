#pragma once

#include <string>
#include <vector>

#include "report/table.h"
#include "sweep/standings.h"

namespace hearsay::sweep {

/// The HTML report: the winners, each setting's effect, the leaderboard and the failures.
std::string page(const Outline& outline, const std::vector<Standing>& standings);

// These read a sweep's folder as it is now, finished or not.
std::string page(const base::Path& folder);
report::Table leaderboard(const base::Path& folder);

}  // namespace hearsay::sweep
