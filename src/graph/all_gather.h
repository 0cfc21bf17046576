#pragma once

#include "dist/group.h"
#include "graph/edge.h"

namespace hearsay::graph {

/// Collective. The ranks' lists of edges, one rank's after another's.
Csr all_gather(Csr own, const dist::Group& group);

}  // namespace hearsay::graph
