#include "embed/partition.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace hearsay::embed {

using graph::Node;

Partition::Partition(const graph::Graph& graph, int ranks) : homes(graph.nodes()), is_shared(graph.nodes(), ranks > 1) {
  if (ranks == 1) return;
  // First each user's home is named by its story.
  constexpr Node kUnseen = -1;
  std::ranges::fill(homes, kUnseen);
  std::vector<int64_t> sizes(graph.stories(), 1);
  for (Node story = 0; story < graph.stories(); ++story) {
    homes[story] = story;
    if (graph.has_held_out) homes[graph.unseen_users(story)] = story;
    if (graph.is_held_out[story]) continue;
    for (const graph::Edge& edge : graph.spreaders.of(story)) {
      is_shared[edge.node] = homes[edge.node] != kUnseen;
      if (is_shared[edge.node]) continue;
      homes[edge.node] = story;
      ++sizes[story];
    }
  }
  for (const graph::Csr* links : {&graph.follows, &graph.mentions}) {
    for (Node user = 0; user < links->size(); ++user) {
      for (const graph::Edge& edge : links->of(user)) is_shared[user] = is_shared[edge.node] = true;
    }
  }

  std::vector<Node> order(graph.stories());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Node story) { return sizes[story]; });
  std::set<std::pair<int64_t, int32_t>> loads;
  for (int32_t rank = 0; rank < ranks; ++rank) loads.emplace(0, rank);
  std::vector<int32_t> rank_of(graph.stories());
  for (const Node story : order) {
    const auto [load, rank] = loads.extract(loads.begin()).value();
    rank_of[story] = rank;
    loads.emplace(load + sizes[story], rank);
  }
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
