#include "graph/walk_graph.h"

#include <algorithm>
#include <map>

namespace hearsay::graph {
namespace {

/// Calls `visit(from, edge)` for each edge of a relation. A story's edges to its tied users count as one.
template <class Visit>
void for_each_edge(const Graph& graph, Relation relation, bool weighted, Visit visit) {
  const bool is_spread = relation == Relation::kSpread;
  const bool is_follow = relation == Relation::kFollow || relation == Relation::kFollowed;
  const bool reversed = relation == Relation::kFollowed || relation == Relation::kMentioned;
  const Csr& csr = is_spread ? graph.spreaders : is_follow ? graph.follows : graph.mentions;
  for (Node from = 0; from < csr.size(); ++from) {
    if (is_spread && graph.is_held_out[from]) continue;
    const auto add = [&](Edge edge) {
      if (!reversed) visit(from, edge);
      if (reversed || is_spread) visit(edge.node, Edge{from, edge.weight});
    };
    Edge tied{kNoNode, 0};
    for (Edge edge : csr.of(from)) {
      if (!weighted) edge.weight = 1;
      if (graph.is_tied(edge.node)) {
        tied = {edge.node, tied.weight + edge.weight};
      } else {
        add(edge);
      }
    }
    if (tied.node != kNoNode) add(tied);
  }
}

}  // namespace

Extras extras_for(const std::vector<Metapath>& metapaths, Extras extras) {
  for (const Metapath& path : metapaths) {
    for (const auto [from, relation] : path.hops) {
      extras.follows = extras.follows || relation == Relation::kFollow || relation == Relation::kFollowed;
      extras.mentions = extras.mentions || relation == Relation::kMention || relation == Relation::kMentioned;
    }
  }
  return extras;
}

WalkGraph::WalkGraph(const Graph& graph, const std::vector<Metapath>& metapaths, bool weighted, int threads)
    : is_linked(graph.nodes()), stories(graph.stories()), weighted(weighted) {
  std::map<Relation, int64_t> starts;
  for (const Metapath& path : metapaths) {
    for (const auto [from, relation] : path.hops) {
      story_hops += from == NodeType::kStory ? 1 : 0;
      hops.emplace_back();
      if (!starts.emplace(relation, offsets.size()).second) continue;
      const Csr csr = Csr::sorted(graph.nodes(), [&](auto visit) { for_each_edge(graph, relation, weighted, visit); });
      const int64_t first = std::ssize(slots);
      slots.resize(first + csr.edges.size());
      offsets.reserve(offsets.size() + csr.offsets.size());
      for (const int64_t offset : csr.offsets) offsets.push_back(first + offset);
      for (Node node = 0; node < csr.size(); ++node) {
        for (const Edge& edge : csr.of(node)) is_linked[node] = is_linked[edge.node] = true;
      }
      fill_alias_tables(csr, slots.data() + first, threads);
    }
  }

  int32_t next_story_hop = 0;
  int32_t next_user_hop = story_hops;
  for (const Metapath& path : metapaths) {
    std::vector<int32_t> places;
    places.reserve(path.hops.size());
    for (const auto& hop : path.hops)
      places.push_back(hop.from == NodeType::kStory ? next_story_hop++ : next_user_hop++);
    for (size_t i = 0; i < places.size(); ++i) {
      hops[places[i]] = {starts.at(path.hops[i].relation), places[(i + 1) % places.size()]};
    }
  }
}

bool WalkGraph::can_start(Node node) const {
  const auto leaving = node < stories ? std::span(hops).first(story_hops) : std::span(hops).subspan(story_hops);
  return std::ranges::any_of(leaving, [&](const Hop& hop) {
    return offsets[hop.relation_start + node] < offsets[hop.relation_start + node + 1];
  });
}

}  // namespace hearsay::graph
