#pragma once

#include <span>
#include <vector>

#include "base/random.h"
#include "graph/walk_graph.h"

namespace hearsay::embed {

/// For each of `starts`: the probability that a walk from it next meets each *anchor*. The anchors are the nodes below
/// `anchors`, which are either the stories or all nodes. With stories, and the default metapath, a story's row leads
/// through one user.
///
/// It is exact while nodes have few edges. Beyond a start's own edges, a node with many passes its probability on
/// through a sample of them, and a row keeps only its largest entries, so the cost is linear in the starts' edges.
graph::Csr proximity(const graph::WalkGraph& walks, graph::Node anchors, std::span<const graph::Node> starts,
                     base::Random random, int threads);

/// The same for stories outside the graph, which have these edges to nodes. Edges to unseen users lead nowhere. Every
/// story draws the same random numbers, so its row depends on its edges alone.
graph::Csr proximity(const graph::WalkGraph& walks, std::span<const std::vector<graph::Edge>> stories,
                     graph::Node first_unseen, base::Random random, int threads);

}  // namespace hearsay::embed
