#include "embed/saved_graph.h"

#include <c10/util/flat_hash_map.h>

#include <algorithm>
#include <numeric>
#include <ranges>

namespace hearsay::embed {
namespace {

using checkpoint::StateDict;

StateDict edges_state(const graph::Csr& csr) {
  return {{"offsets", csr.offsets},
          {"node", StateDict::Integers(std::from_range, csr.edges | std::views::transform(&graph::Edge::node))},
          {"weight", StateDict::Reals(std::from_range, csr.edges | std::views::transform(&graph::Edge::weight))}};
}

graph::Csr load_edges(const StateDict& state) {
  graph::Csr csr;
  csr.offsets = state.get<StateDict::Integers>("offsets");
  const auto weights = state.get<StateDict::Reals>("weight");
  csr.edges.reserve(weights.size());
  for (const int64_t node : state.get<StateDict::Integers>("node"))
    csr.edges.push_back({static_cast<graph::Node>(node), static_cast<float>(weights.at(csr.edges.size()))});
  return csr;
}

}  // namespace

StateDict graph_state(const graph::Graph& graph, std::vector<std::string> user_ids) {
  StateDict state{{"is_guest", StateDict::Integers(std::from_range, graph.is_held_out)},
                  {"untimed_weight", double{graph.untimed_weight}}};
  state.set("user_ids", std::move(user_ids));
  if (graph.tied_nodes > 0) {
    const auto node_of = [&](corpus::Row row) { return graph.node_of[row]; };
    state.set("user_nodes", StateDict::Integers(std::from_range, graph.user_rows | std::views::transform(node_of)));
    state.set("tied_nodes", int64_t{graph.tied_nodes});
  }
  state.add(edges_state(graph.spreaders), "spreaders/");
  state.add(edges_state(graph.follows), "follows/");
  state.add(edges_state(graph.mentions), "mentions/");
  return state;
}

graph::Graph load_graph(const StateDict& state, const std::vector<std::string>& ids, const graph::Settings& settings) {
  const auto is_held_out = state.get<StateDict::Integers>("is_guest");
  const auto user_ids = state.get<StateDict::Texts>("user_ids");
  graph::Graph graph{.spreaders = load_edges(state.under("spreaders/")),
                     .is_held_out = {is_held_out.begin(), is_held_out.end()},
                     .node_of = std::vector(ids.size(), graph::kNoNode),
                     .follows = load_edges(state.under("follows/")),
                     .mentions = load_edges(state.under("mentions/")),
                     .untimed_weight = static_cast<float>(state.get<double>("untimed_weight")),
                     .has_held_out = std::ranges::count(is_held_out, 1) > 0,
                     .has_unseen_users = settings.min_user_degree == 1};
  StateDict::Integers nodes(user_ids.size());
  std::ranges::iota(nodes, graph.stories());
  if (state.contains("tied_nodes")) {
    nodes = state.get<StateDict::Integers>("user_nodes");
    graph.tied_nodes = static_cast<graph::Node>(state.get<int64_t>("tied_nodes"));
  }
  graph.user_nodes = nodes.empty() ? 0 : static_cast<graph::Node>(std::ranges::max(nodes)) + 1 - graph.stories();
  ska::flat_hash_map<std::string_view, corpus::Row> rows(ids.size());
  for (const std::string& id : ids) rows.emplace(id, rows.size());
  for (const auto [id, node] : std::views::zip(user_ids, nodes)) {
    const auto found = rows.find(id);
    if (found == rows.end()) continue;
    graph.user_rows.push_back(found->second);
    graph.node_of[found->second] = static_cast<graph::Node>(node);
  }
  return graph;
}

}  // namespace hearsay::embed
