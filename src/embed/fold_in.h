#pragma once

#include <ATen/core/Tensor.h>

#include <span>
#include <vector>

#include "embed/settings.h"
#include "embed/table.h"
#include "graph/walk_graph.h"

namespace hearsay::embed {

/// What guests are fitted against. None of it changes.
struct TrainedGraph {
  const graph::Graph& graph;
  const graph::WalkGraph& walks;
  const Table& context;
  /// A sample of negatives.
  std::span<const graph::Node> negatives;
};

/// Collective; each rank gives the edges of its own guests. Fits two input rows for each, the story's and its
/// newcomers', by the skip-gram objective on short walks from the story into the graph. A guest's rows depend on its
/// own edges alone. With no known user both are zero, and so is the second with no newcomer. The result is on the CPU.
at::Tensor fold_in(const TrainedGraph& trained, std::span<const std::vector<graph::Edge>> held_out,
                   const Settings& settings, int64_t seed, int threads);

}  // namespace hearsay::embed
