#include "graph/graph.h"

#include <algorithm>
#include <limits>
#include <unordered_set>

#include "base/error.h"
#include "graph/all_gather.h"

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
template <class Posts, class IsFirst>
void add_spread(Row author, corpus::Time origin, const Posts& posts, const Settings& settings, IsFirst is_first,
                std::vector<Edge>& edges) {
  const auto add = [&](Row user, float weight) {
    if (user != corpus::kNoRow && is_first(user)) edges.push_back({static_cast<Node>(user), weight});
  };
  std::array<bool, corpus::kKindNames.size()> spreads{};
  for (const corpus::Kind kind : settings.spread) spreads[static_cast<size_t>(kind)] = true;
  add(author, 1);
  for (const auto& post : posts) {
    if (spreads[static_cast<size_t>(post.kind)]) add(post.user, weight_of(post.time, origin));
  }
}

/// Collective. Each story's edges, which lead to corpus rows and not yet to nodes.
Csr read_spreaders(const corpus::Corpus& corpus, const Settings& settings, const dist::Group& group) {
  const auto [begin, end] = group.share(corpus.counts().stories);
  Csr own;
  own.edges.reserve((corpus.counts().posts + corpus.counts().stories) / group.size());
  std::vector<bool> has_posted(corpus.counts().users);
  corpus.scan_cascades(begin, end, [&](const corpus::Cascade& cascade) {
    const auto is_first = [&](Row user) { return !has_posted[user] && (has_posted[user] = true); };
    add_spread(cascade.author, cascade.origin, cascade.posts, settings, is_first, own.edges);
    own.close();
    for (const Edge& edge : own.of(static_cast<Node>(own.size() - 1))) has_posted[edge.node] = false;
  });
  return all_gather(std::move(own), group);
}

Pairs read_mentions(const corpus::Corpus& corpus, const Graph& graph) {
  Pairs pairs;
  corpus.scan(0, corpus.counts().stories, corpus::Detail::kStructure, [&](Row story, const auto& threads) {
    for (const corpus::Thread& thread : threads) {
      if (graph.is_held_out[story++]) continue;
      for (const corpus::Post& post : thread.posts) {
        if (post.user == corpus::kNoRow) continue;
        for (const Row user : post.mentions) pairs.emplace_back(post.user, user);
      }
    }
  });
  return pairs;
}

float median_weight(const Csr& spreaders, std::span<const Part> parts) {
  std::vector<float> weights;
  weights.reserve(spreaders.edges.size());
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
  std::vector<int32_t> degree(min_degree > 1 ? corpus_users : 0);
  if (min_degree > 1) for_each_training_edge([&](Row user) { ++degree[user]; });
  graph.user_rows.reserve(corpus_users);
  std::vector<Node> node_of(corpus_users, kNoNode);
  for_each_training_edge([&](Row user) {
    if (node_of[user] != kNoNode || (min_degree > 1 && degree[user] < min_degree)) return;
    node_of[user] = static_cast<Node>(spreaders.size()) + graph.user_nodes++;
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
  std::vector<Edge> edges(to_rows.size());
  auto next = edges.begin();
  for (const auto [user, weight] : to_rows) {
    const Node node = node_of[user];
    if (node != kNoNode || has_unseen_users)
      *next++ = {node != kNoNode ? node : unseen, weight != kUntimed ? weight : untimed_weight};
  }
  edges.erase(next, edges.end());
  return edges;
}

std::vector<Edge> spread_of(const corpus::Thread& thread, const Settings& settings) {
  std::unordered_set<Row> seen;
  std::vector<Edge> edges;
  const auto is_first = [&](Row user) { return seen.insert(user).second; };
  add_spread(thread.story.author, thread.origin(), thread.posts, settings, is_first, edges);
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
    graph.spreaders.edges.append_range(graph.resolve(to_items.of(story), stories + graph.user_nodes + story));
    graph.spreaders.close();
  }
  return graph;
}

Graph build(const corpus::Corpus& corpus, std::span<const Part> parts, const Settings& settings, Extras extras,
            const dist::Group& group) {
  if (2 * corpus.counts().stories + corpus.counts().users > std::numeric_limits<Node>::max()) {
    throw InputError("{}: has more than 2^31 stories and users", corpus.path().string());
  }
  Graph graph = link(read_spreaders(corpus, settings, group), corpus.counts().users, parts, settings);
  if (extras.follows) graph.follows = between_users(read_follows(corpus, graph.node_of), graph.node_of);
  graph.mentions = between_users(extras.mentions ? read_mentions(corpus, graph) : Pairs(), graph.node_of);
  return graph;
}

}  // namespace hearsay::graph
