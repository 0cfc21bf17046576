#pragma once

#include "checkpoint/archive.h"
#include "graph/graph.h"

namespace hearsay::embed {

/// Saves the graph with its users' ids, so that new stories can be folded in without the corpus. Rank 0 alone calls it.
void save_graph(checkpoint::Archive& archive, const graph::Graph& graph, const corpus::Corpus& corpus);

}  // namespace hearsay::embed
