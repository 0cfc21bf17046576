#pragma once

#include "sweep/plan.h"

namespace hearsay::sweep {

/// Collective. Splits the ranks into groups, which run trials until all have ended, whichever job ran them.
void work_through(const Plan& plan, const dist::Group& world);

}  // namespace hearsay::sweep
