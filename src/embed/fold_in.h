#pragma once

#include <ATen/core/Tensor.h>

#include <span>
#include <vector>

#include "embed/settings.h"
#include "embed/table.h"
#include "graph/walk_graph.h"

namespace hearsay::embed {

/// The training nodes and their embedding, against which held-out nodes are fitted. It is never modified.
struct TrainedGraph {
  const graph::Graph& graph;
  const graph::WalkGraph& walks;
  const Table& context;
  /// The negative samples, which all held-out nodes share.
  std::span<const graph::Node> negatives;
};

/// Collective: each rank passes the edges of its own held-out stories. Fits two input rows for each story, one for the
/// story and one for its unseen users, by the skip-gram objective on short walks from the story into the graph. A
/// story's rows depend only on its own edges. Both are zero if it has no known user, and the second is zero if it has
/// no unseen user. The result is on the CPU.
at::Tensor fold_in(const TrainedGraph& trained, std::span<const std::vector<graph::Edge>> held_out,
                   const Settings& settings, int64_t seed, int threads);

}  // namespace hearsay::embed
