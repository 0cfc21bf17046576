#include <algorithm>
#include <numeric>

#include "graph/graph.h"

namespace hearsay::graph {
namespace {

/// For each node: 0, 1, or 2 for any more edges.
std::vector<uint8_t> count_edges(const Graph& graph) {
  std::vector<uint8_t> counts(graph.nodes());
  for (Node story = 0; story < graph.stories(); ++story) {
    if (graph.is_held_out[story]) continue;
    for (const Edge& edge : graph.spreaders.of(story)) counts[edge.node] = counts[edge.node] == 0 ? 1 : 2;
  }
  for (const Csr* links : {&graph.follows, &graph.mentions}) {
    for (Node user = 0; user < links->size(); ++user) {
      for (const Edge& edge : links->of(user)) counts[user] = counts[edge.node] = 2;
    }
  }
  return counts;
}

}  // namespace

void tie_users(Graph& graph) {
  const std::vector<uint8_t> counts = count_edges(graph);
  std::vector<Node> renamed(graph.nodes());
  Node next = graph.stories();
  for (Node user = next; user < graph.unseen_users(0); ++user) {
    renamed[user] = next;
    next += counts[user] == 1 ? 0 : 1;
  }
  const Node first_tied = next;
  for (Node story = 0; story < graph.stories(); ++story) {
    if (graph.is_held_out[story]) continue;
    bool has_any = false;
    for (const Edge& edge : graph.spreaders.of(story)) {
      const bool is_alone = counts[edge.node] == 1;
      renamed[edge.node] = is_alone ? next : renamed[edge.node];
      has_any = has_any || is_alone;
    }
    next += has_any ? 1 : 0;
  }
  std::iota(renamed.begin() + graph.unseen_users(0), renamed.end(), next);

  for (Edge& edge : graph.spreaders.edges) edge.node = renamed[edge.node];
  for (Node& node : graph.node_of) node = node == kNoNode ? kNoNode : renamed[node];
  for (Csr* links : {&graph.follows, &graph.mentions}) {
    if (links->edges.empty()) continue;
    *links = Csr::sorted(first_tied, [&](auto visit) {
      for (Node user = 0; user < links->size(); ++user) {
        for (const Edge& edge : links->of(user)) visit(renamed[user], Edge{renamed[edge.node], edge.weight});
      }
    });
  }
  graph.user_nodes = next - graph.stories();
  graph.tied_nodes = next - first_tied;
}

}  // namespace hearsay::graph
