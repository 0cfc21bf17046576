#pragma once

#include <ATen/core/Tensor.h>

#include "embed/settings.h"
#include "embed/table.h"
#include "graph/walk_graph.h"

namespace hearsay::embed {

/// What guests are fitted against. None of it changes.
struct Residents {
  const graph::Graph& graph;
  const graph::WalkGraph& walks;
  const Table& context;
  /// The context rows of a sample of negatives, on the CPU.
  at::Tensor negatives;
};

/// Collective. Fits the input rows of each guest story and of its newcomers, by the skip-gram objective on short walks
/// from the story into the graph. A guest's rows depend on its own edges alone; with no known user they are zero.
void fold_in(const Residents& residents, const Settings& settings, int64_t seed, int threads, const Table& input);

}  // namespace hearsay::embed
