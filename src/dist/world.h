#pragma once

#include <functional>

#include "dist/group.h"

namespace hearsay::dist {

/// Starts MPI if a launcher started this process, and runs `program` on every rank. Only rank 0 prints, and a failure
/// on any rank is printed once. Returns the exit status, which is the same on every rank.
int run_world(const std::function<void(const Group&)>& program);

}  // namespace hearsay::dist
