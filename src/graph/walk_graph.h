#pragma once

#include <vector>

#include "graph/graph.h"
#include "graph/metapath.h"
#include "graph/walker.h"

namespace hearsay::graph {

/// Adds the relations that these metapaths need.
Extras extras_for(const std::vector<Metapath>& metapaths, Extras extras = {});

/// The alias tables for random walks along some metapaths. Held-out stories are left out.
struct WalkGraph {
  WalkGraph(const Graph& graph, const std::vector<Metapath>& metapaths, bool weighted, int threads = 1);

  WalkView view() const { return {offsets.data(), slots.data(), hops.data(), story_hops, user_hops(), stories}; }
  int32_t user_hops() const { return static_cast<int32_t>(hops.size()) - story_hops; }
  /// Whether a walk along some metapath can start at this node.
  bool can_start(Node node) const;

  std::vector<int64_t> offsets;
  std::vector<Slot> slots;
  std::vector<Hop> hops;
  /// For each node, whether it has an edge in any of the relations in use.
  std::vector<bool> is_linked;
  int32_t story_hops = 0;
  Node stories;
  bool weighted;
};

}  // namespace hearsay::graph
