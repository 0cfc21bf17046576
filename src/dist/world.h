#pragma once

#include <functional>
#include <string>

#include "dist/group.h"

namespace hearsay::dist {

/// The MPI library and its release, as in "Open MPI v5.0.11". It does not start MPI.
std::string mpi_version();

/// Starts MPI if a launcher started this process, and runs `program` on every rank. Only rank 0 prints, and a failure
/// on any rank is printed once. Returns the exit status, which is the same on every rank.
int run_world(const std::function<void(const Group&)>& program);

}  // namespace hearsay::dist
