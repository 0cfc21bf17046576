#pragma once

#include <string>
#include <vector>

#include "report/table.h"
#include "sweep/standings.h"

namespace hearsay::sweep {

/// The HTML report: the winners, each setting's effect, the leaderboard and the failures.
std::string page(const Outline& outline, const std::vector<Standing>& standings);

report::Table leaderboard(const Outline& outline, const std::vector<Standing>& standings, size_t most_rows = SIZE_MAX);

}  // namespace hearsay::sweep
