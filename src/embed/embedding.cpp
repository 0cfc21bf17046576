#include "embed/embedding.h"

#include <algorithm>

#include "base/error.h"
#include "base/tensors.h"
#include "embed/factorisation.h"
#include "graph/alias.h"

namespace hearsay::embed {

using graph::Node;

graph::Graph graph_for(const Settings& settings, const corpus::Corpus& corpus, std::span<const corpus::Part> parts,
                       const graph::Settings& graph_settings, const dist::Group& group, graph::Extras extras) {
  graph::Graph graph =
      graph::build(corpus, parts, graph_settings, graph::extras_for(settings.metapaths, extras), group);
  if (settings.tie_users) graph::tie_users(graph);
  return graph;
}

Embedding::Embedding(std::shared_ptr<const graph::Graph> graph, Settings settings, int64_t seed,
                     dist::Resources resources)
    : graph(std::move(graph)),
      settings(std::move(settings)),
      seed(seed),
      resources(std::move(resources)),
      walks(*this->graph, this->settings.metapaths, this->settings.weighted, this->resources.threads),
      partition(*this->graph, this->resources.group.size()),
      vectors(partition.placement(this->resources.group), this->settings.dimensions, this->resources.device),
      contexts(vectors.zeros_like()) {
  if (this->settings.metapaths.empty()) throw InputError("embed.metapaths: expected at least one");
}

int64_t Embedding::bytes_needed(const graph::Graph& graph, int64_t dimensions, int extra_tables, int ranks) {
  const Partition partition(graph, ranks);
  const int64_t agreed_rows = 2 * std::ranges::count(partition.is_shared, true) / ranks;
  const int64_t rows = (2 + extra_tables) * partition.most_rows() + agreed_rows;
  // Every rank holds the alias tables, and about ten integers a node.
  return rows * dimensions * sizeof(float) + 2 * graph.spreaders.edges.size() * sizeof(graph::Slot) +
         10 * sizeof(Node) * graph.nodes();
}

// It is the sample that a single rank would draw, so that folding in does not depend on the number of ranks.
std::vector<Node> Embedding::sample_negatives() const {
  constexpr int kSample = 256;
  std::vector<Node> starts;
  for (Node node = 0; node < graph->nodes(); ++node) {
    if (walks.can_start(node)) starts.push_back(node);
  }
  const base::Random random(seed, base::Purpose::kWalkOrder);
  auto(random).shuffle(starts);
  const auto whole = Partition(*graph, 1).placement(dist::Group());
  const auto slots = negatives_table(count_visits(walks, starts, *whole, settings, seed));
  std::vector<Node> nodes(slots.empty() ? 0 : kSample);
  for (size_t i = 0; i < nodes.size(); ++i)
    nodes[i] = graph::draw(slots.data(), static_cast<uint32_t>(slots.size()), random.at(i));
  return nodes;
}

void Embedding::fold_in_stories(bool held_out) {
  const dist::Group& group = resources.group;
  const int64_t at_once = int64_t{128} * group.size();
  std::vector<Node> stories;
  for (Node story = 0; story < graph->stories(); ++story) {
    if (graph->is_held_out[story] == held_out) stories.push_back(story);
  }
  for (int64_t first = 0; first < std::ssize(stories); first += at_once) {
    const auto [begin, end] = group.share(std::min(at_once, std::ssize(stories) - first));
    std::vector<std::vector<graph::Edge>> edges;
    std::vector<int64_t> targets;
    for (const Node story : std::span(stories).subspan(first + begin, end - begin)) {
      edges.emplace_back(graph->spreaders.of(story).begin(), graph->spreaders.of(story).end());
      targets.push_back(story);
      if (held_out) targets.push_back(graph->unseen_users(story));
    }
    const at::Tensor fitted = fold_in(edges).slice(0, 0, INT64_MAX, held_out ? 1 : 2).contiguous();
    vectors.assign(group.all_gather(base::to_tensor(targets)), group.all_gather(fitted));
  }
}

at::Tensor Embedding::fold_in(std::span<const std::vector<graph::Edge>> held_out) {
  return projection ? projection->fold_in(*this, held_out) : fit_rows(held_out);
}

checkpoint::StateDict Embedding::state_dict() const {
  checkpoint::StateDict state{{"input", vectors.shard()}, {"context", contexts.shard()}};
  if (projection) state.add(projection->state_dict(), "projection/");
  return state;
}

void Embedding::load_state_dict(const checkpoint::StateDict& state) {
  state.copy_to("input", vectors.shard());
  state.copy_to("context", contexts.shard());
  projection = Projection::from_state_dict(state.under("projection/"), graph->stories(), settings.dimensions);
}

}  // namespace hearsay::embed
