#include "embed/saved_graph.h"

#include <algorithm>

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

}  // namespace

void save_graph(checkpoint::Archive& archive, const graph::Graph& graph, const corpus::Corpus& corpus) {
  save_edges(archive, "graph/spreaders", graph.spreaders);
  save_edges(archive, "graph/follows", graph.follows);
  save_edges(archive, "graph/mentions", graph.mentions);
  std::vector<int64_t> is_guest(graph.is_guest.begin(), graph.is_guest.end());
  archive.integers("graph/is_guest", is_guest);
  double untimed_weight = graph.untimed_weight;
  archive.number("graph/untimed_weight", untimed_weight);
  auto user_ids = corpus.user_ids(graph.user_rows);
  archive.texts("graph/user_ids", user_ids);
}

}  // namespace hearsay::embed
