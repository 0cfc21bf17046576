#include "graph/graph.h"

#include <algorithm>
#include <limits>
#include <unordered_set>

#include "base/error.h"

namespace hearsay::graph {
namespace {

using corpus::Part;
using corpus::Row;
using Pairs = std::vector<std::pair<Node, Node>>;

constexpr float kUntimed = -1;

float weight_of(corpus::Time time, corpus::Time origin) {
  if (time == corpus::kNoTime) return kUntimed;
  return static_cast<float>(1 / (static_cast<double>(std::max<int64_t>(time - origin, 0)) / 60'000 + 1));
}

bool is_held_out(Part part, const Settings& settings) {
  return settings.scope == Scope::kTrain && (part == Part::kValidation || part == Part::kTest);
}

/// `is_first(user)` says whether this is the user's first post on the story.
template <class IsFirst>
void add_spread(const corpus::Thread& thread, const Settings& settings, IsFirst is_first, std::vector<Edge>& edges) {
  const auto add = [&](Row user, float weight) {
    if (user != corpus::kNoRow && is_first(user)) edges.push_back({static_cast<Node>(user), weight});
  };
  add(thread.story.author, 1);
  for (const corpus::Post& post : thread.posts) {
    if (std::ranges::contains(settings.spread, post.kind)) add(post.user, weight_of(post.time, thread.origin()));
  }
}

/// Edges that lead to corpus rows, not yet to nodes.
struct RawEdges {
  Csr spreaders;
  Pairs mentions;
};

RawEdges read_edges(const corpus::Corpus& corpus, std::span<const Part> parts, const Settings& settings,
                    bool with_mentions) {
  RawEdges raw;
  std::vector<Node> last_story(corpus.counts().users, kNoNode);
  corpus.scan(0, corpus.counts().stories, corpus::Detail::kStructure, [&](Row, const auto& threads) {
    for (const corpus::Thread& thread : threads) {
      const auto story = static_cast<Node>(raw.spreaders.size());
      const auto is_first = [&](Row user) { return std::exchange(last_story[user], story) != story; };
      add_spread(thread, settings, is_first, raw.spreaders.edges);
      for (const corpus::Post& post : thread.posts) {
        if (!with_mentions || is_held_out(parts[story], settings) || post.user == corpus::kNoRow) continue;
        for (const Row user : post.mentions) raw.mentions.emplace_back(post.user, user);
      }
      raw.spreaders.close();
    }
  });
  return raw;
}

float median_weight(const Csr& spreaders, std::span<const Part> parts) {
  std::vector<float> weights;
  for (Node story = 0; story < spreaders.size(); ++story) {
    for (const Edge& edge : spreaders.of(story)) {
      if (parts[story] == Part::kTrain && edge.weight != kUntimed) weights.push_back(edge.weight);
    }
  }
  if (weights.empty()) return 1;
  const auto middle = weights.begin() + std::ssize(weights) / 2;
  std::ranges::nth_element(weights, middle);
  return *middle;
}

/// Gives a node to each user with enough stories, and returns each corpus row's node.
std::vector<Node> number_users(Graph& graph, const Csr& spreaders, int64_t corpus_users, int64_t min_degree) {
  const auto for_each_training_edge = [&](auto visit) {
    for (Node story = 0; story < spreaders.size(); ++story) {
      if (!graph.is_held_out[story]) std::ranges::for_each(spreaders.of(story), visit, &Edge::node);
    }
  };
  std::vector<int32_t> degree(corpus_users);
  for_each_training_edge([&](Row user) { ++degree[user]; });
  std::vector<Node> node_of(corpus_users, kNoNode);
  for_each_training_edge([&](Row user) {
    if (node_of[user] != kNoNode || degree[user] < min_degree) return;
    node_of[user] = static_cast<Node>(spreaders.size()) + graph.users();
    graph.user_rows.push_back(user);
  });
  return node_of;
}

Pairs read_follows(const corpus::Corpus& corpus, const std::vector<Node>& node_of) {
  constexpr Row kBlock = 1 << 14;
  Pairs pairs;
  for (Row first = 0; first < corpus.counts().users; first += kBlock) {
    const Row end = std::min(first + kBlock, corpus.counts().users);
    const auto followees = corpus.followees(first, end);
    for (Row user = first; user < end; ++user) {
      for (const Row other : followees.of(user - first)) {
        if (node_of[user] != kNoNode && node_of[other] != kNoNode) pairs.emplace_back(user, other);
      }
    }
  }
  return pairs;
}

/// Builds the edges between users. An edge's weight is the number of times that its pair occurs.
Csr between_users(Pairs pairs, const std::vector<Node>& node_of) {
  for (auto& [from, to] : pairs) std::tie(from, to) = std::pair(node_of[from], node_of[to]);
  std::erase_if(pairs, [](auto pair) { return std::min(pair.first, pair.second) < 0 || pair.first == pair.second; });
  std::ranges::sort(pairs);
  Csr csr;
  for (size_t i = 0; i < pairs.size(); ++i) {
    while (csr.size() < pairs[i].first) csr.close();
    if (i == 0 || pairs[i] != pairs[i - 1]) csr.edges.push_back({pairs[i].second, 0});
    ++csr.edges.back().weight;
  }
  csr.close();
  return csr;
}

}  // namespace

void Settings::declare(base::Schema& schema) {
  schema.add("graph.scope", scope, {"all", "train"},
             "`train` keeps validation and test stories out of the graph, and folds them in; `all` embeds them too");
  schema.add("graph.min_user_degree", min_user_degree, {1}, "Leaves out users with fewer stories, after `cutoff`");
  schema.add("graph.spread", spread, {corpus::kKindNames.begin(), corpus::kKindNames.end()},
             "The kinds of post that join a user to a story");
}

std::vector<Edge> Graph::resolve(std::span<const Edge> to_rows, Node unseen) const {
  std::vector<Edge> edges;
  edges.reserve(to_rows.size());
  for (const auto [user, weight] : to_rows) {
    if (node_of[user] == kNoNode && !has_unseen_users) continue;
    edges.push_back({node_of[user] != kNoNode ? node_of[user] : unseen, weight != kUntimed ? weight : untimed_weight});
  }
  return edges;
}

std::vector<Edge> spread_of(const corpus::Thread& thread, const Settings& settings) {
  std::unordered_set<Row> seen;
  std::vector<Edge> edges;
  add_spread(thread, settings, [&](Row user) { return seen.insert(user).second; }, edges);
  return edges;
}

Graph link(const Csr& to_items, int64_t items, std::span<const Part> parts, const Settings& settings) {
  // With a higher minimum degree, a user who has no node may merely be too rare, and is dropped as in training.
  Graph graph{.untimed_weight = median_weight(to_items, parts), .has_unseen_users = settings.min_user_degree == 1};
  for (const Part part : parts) {
    graph.is_held_out.push_back(is_held_out(part, settings));
    graph.has_held_out = graph.has_held_out || graph.is_held_out.back();
  }
  graph.node_of = number_users(graph, to_items, items, settings.min_user_degree);
  const auto stories = static_cast<Node>(parts.size());
  graph.spreaders.edges.reserve(to_items.edges.size());
  for (Node story = 0; story < stories; ++story) {
    graph.spreaders.edges.append_range(graph.resolve(to_items.of(story), stories + graph.users() + story));
    graph.spreaders.close();
  }
  return graph;
}

Graph build(const corpus::Corpus& corpus, std::span<const Part> parts, const Settings& settings, Extras extras) {
  if (2 * corpus.counts().stories + corpus.counts().users > std::numeric_limits<Node>::max()) {
    throw InputError("{}: has more than 2^31 stories and users", corpus.path().string());
  }
  RawEdges raw = read_edges(corpus, parts, settings, extras.mentions);
  Graph graph = link(raw.spreaders, corpus.counts().users, parts, settings);
  if (extras.follows) graph.follows = between_users(read_follows(corpus, graph.node_of), graph.node_of);
  graph.mentions = between_users(std::move(raw.mentions), graph.node_of);
  return graph;
}

}  // namespace hearsay::graph
