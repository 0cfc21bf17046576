#pragma once

#include <string>

#include "dist/group.h"
#include "sweep/grid.h"

namespace hearsay::sweep {

// Each of these is collective, and returns its text on rank 0.

/// Runs the trials that the folder lacks, and ranks them all. With `retry`, failed trials run again.
std::string run_grid(const Grid& grid, bool retry, bool force, const dist::Group& world);
/// Lists the trials and what they will share, and writes nothing.
std::string list_trials(const Grid& grid, const dist::Group& world);

}  // namespace hearsay::sweep
