#pragma once

#include "corpus/corpus.h"
#include "embed/table.h"
#include "graph/graph.h"

namespace hearsay::embed {

/// Collective. Writes the id and vector of every story, and of every user in the graph. Rows pass through rank 0 a
/// block at a time.
void export_vectors(const base::Path& path, const Table& vectors, int64_t walk_steps, const graph::Graph& graph,
                    const corpus::Corpus& corpus);

}  // namespace hearsay::embed
