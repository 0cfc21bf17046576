#include "embed/partition.h"

#include <algorithm>
#include <map>

#include "dist/placement.h"

namespace hearsay::embed {

using graph::Node;

Partition::Partition(const graph::Graph& graph, int ranks) : homes(graph.nodes()), is_shared(graph.nodes(), ranks > 1) {
  if (ranks == 1) return;
  // Until the stories have ranks, a user's entry holds their first story.
  constexpr Node kUnseen = -1;
  std::ranges::fill(homes, kUnseen);
  std::vector<int64_t> sizes(graph.stories(), 1);
  // Once users are tied, those with one story take few rows, and it is those with two or three that fill the tables.
  const int most_private_edges = graph.tied_nodes > 0 ? 3 : 1;
  std::vector<uint8_t> edges(graph.nodes());
  for (Node story = 0; story < graph.stories(); ++story) {
    homes[story] = story;
    if (graph.has_held_out) homes[graph.unseen_users(story)] = story;
    if (graph.is_held_out[story]) continue;
    for (const graph::Edge& edge : graph.spreaders.of(story)) {
      if (edges[edge.node] <= most_private_edges) ++edges[edge.node];
      is_shared[edge.node] = edges[edge.node] > most_private_edges && !graph.is_tied(edge.node);
      if (homes[edge.node] != kUnseen) continue;
      homes[edge.node] = story;
      ++sizes[story];
    }
  }
  for (const graph::Csr* links : {&graph.follows, &graph.mentions}) {
    for (Node user = 0; user < links->size(); ++user) {
      for (const graph::Edge& edge : links->of(user)) is_shared[user] = is_shared[edge.node] = true;
    }
  }

  const auto rank_of = dist::assign_by_cost(sizes, ranks);
  for (int32_t& home : homes) home = rank_of[home];
}

std::shared_ptr<const dist::Placement> Partition::placement(const dist::Group& group) const {
  std::vector<int32_t> holders = homes;
  for (size_t node = 0; node < holders.size(); ++node) {
    if (is_shared[node]) holders[node] = dist::Placement::kShared;
  }
  return std::make_shared<dist::Placement>(std::move(holders), group);
}

int64_t Partition::most_rows() const {
  std::map<int32_t, int64_t> private_rows;
  int64_t most = 0;
  for (size_t node = 0; node < homes.size(); ++node) {
    if (!is_shared[node]) most = std::max(most, ++private_rows[homes[node]]);
  }
  return most + std::ranges::count(is_shared, true);
}

}  // namespace hearsay::embed
