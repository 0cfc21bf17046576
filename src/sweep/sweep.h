#pragma once

#include <string>

#include "dist/group.h"
#include "sweep/grid.h"
#include "sweep/plan.h"

namespace hearsay::sweep {

// These two are collective, and return their text on rank 0.

/// Runs the trials that the folder lacks, and ranks them all. With `retry`, failed trials run again.
std::string run_grid(const Grid& grid, bool retry, bool force, const dist::Group& world);
/// Lists the trials and what they will share, and writes nothing.
std::string list_trials(const Grid& grid, const dist::Group& world);

/// Collective. Splits the ranks into groups, which run trials until all have ended, whichever job ran them.
void work_through(const Plan& plan, const dist::Group& world);

}  // namespace hearsay::sweep
