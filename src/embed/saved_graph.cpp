#include "embed/saved_graph.h"

#include <algorithm>
#include <unordered_map>

namespace hearsay::embed {
namespace {

void save_edges(checkpoint::Archive& archive, const std::string& name, const graph::Csr& csr) {
  auto offsets = csr.offsets;
  archive.integers(name + "/offsets", offsets);
  std::vector<int64_t> nodes(csr.edges.size());
  std::ranges::transform(csr.edges, nodes.begin(), &graph::Edge::node);
  archive.integers(name + "/node", nodes);
  std::vector<double> weights(csr.edges.size());
  std::ranges::transform(csr.edges, weights.begin(), &graph::Edge::weight);
  archive.reals(name + "/weight", weights);
}

graph::Csr load_edges(checkpoint::Archive& archive, const std::string& name) {
  graph::Csr csr;
  std::vector<int64_t> nodes;
  std::vector<double> weights;
  archive.integers(name + "/offsets", csr.offsets);
  archive.integers(name + "/node", nodes);
  archive.reals(name + "/weight", weights);
  csr.edges.reserve(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i)
    csr.edges.push_back({static_cast<graph::Node>(nodes[i]), static_cast<float>(weights.at(i))});
  return csr;
}

}  // namespace

void save_graph(checkpoint::Archive& archive, const std::string& name, const graph::Graph& graph,
                std::vector<std::string> user_ids) {
  save_edges(archive, name + "/spreaders", graph.spreaders);
  save_edges(archive, name + "/follows", graph.follows);
  save_edges(archive, name + "/mentions", graph.mentions);
  std::vector<int64_t> is_held_out(graph.is_held_out.begin(), graph.is_held_out.end());
  archive.integers(name + "/is_guest", is_held_out);
  double untimed_weight = graph.untimed_weight;
  archive.number(name + "/untimed_weight", untimed_weight);
  archive.texts(name + "/user_ids", user_ids);
}

graph::Graph load_graph(checkpoint::Archive& archive, const std::string& name, const std::vector<std::string>& ids,
                        const graph::Settings& settings) {
  std::vector<int64_t> is_held_out;
  std::vector<std::string> user_ids;
  double untimed_weight = 1;
  archive.integers(name + "/is_guest", is_held_out);
  archive.texts(name + "/user_ids", user_ids);
  archive.number(name + "/untimed_weight", untimed_weight);
  graph::Graph graph{.spreaders = load_edges(archive, name + "/spreaders"),
                     .is_held_out = {is_held_out.begin(), is_held_out.end()},
                     .user_rows = std::vector(user_ids.size(), corpus::kNoRow),
                     .node_of = std::vector(ids.size(), graph::kNoNode),
                     .follows = load_edges(archive, name + "/follows"),
                     .mentions = load_edges(archive, name + "/mentions"),
                     .untimed_weight = static_cast<float>(untimed_weight),
                     .has_held_out = std::ranges::count(is_held_out, 1) > 0,
                     .has_unseen_users = settings.min_user_degree == 1};
  std::unordered_map<std::string_view, corpus::Row> rows(ids.size());
  for (const std::string& id : ids) rows.emplace(id, rows.size());
  for (graph::Node user = 0; user < graph.users(); ++user) {
    const auto found = rows.find(user_ids[user]);
    if (found != rows.end()) graph.node_of[graph.user_rows[user] = found->second] = graph.stories() + user;
  }
  return graph;
}

}  // namespace hearsay::embed
