#include <cmath>
#include <map>

#include "support/small_graphs.h"
#include "support/support.h"

namespace hearsay::graph {
namespace {

using testing::ElementsAre;
using Table = std::map<Node, std::map<Node, double>>;

std::vector<Node> walk(const WalkGraph& walks, Node start, uint32_t number = 0, size_t length = 7, uint64_t epoch = 0) {
  const WalkView view = walks.view();
  Walker walker = Walker::start(view, start, number, base::Random(0, base::Purpose::kWalk).keyed(epoch));
  std::vector<Node> nodes{start};
  while (nodes.size() < length && walker.step(view)) nodes.push_back(walker.node);
  return nodes;
}

/// Pearson's statistic of all steps against the edges' weights, or equal ones, in standard deviations above its mean.
double misfit(const Graph& graph, const WalkGraph& walks, bool weighted) {
  Table weights;
  for (Node story = 0; story < graph.stories(); ++story) {
    for (const Edge& edge : graph.spreaders.of(story)) {
      weights[story][edge.node] = weights[edge.node][story] = weighted ? edge.weight : 1;
    }
  }
  Table steps;
  for (const auto& [start, edges] : weights) {
    for (uint32_t number = 0; number < 100; ++number) {
      const auto nodes = walk(walks, start, number, 50);
      for (size_t i = 1; i < nodes.size(); ++i) ++steps[nodes[i - 1]][nodes[i]];
    }
  }
  double statistic = 0;
  double freedom = 0;
  for (const auto& [from, edges] : weights) {
    double total_weight = 0;
    double total_steps = 0;
    for (const auto& [to, weight] : edges) {
      total_weight += weight;
      total_steps += steps[from][to];
    }
    EXPECT_EQ(steps[from].size(), edges.size()) << "a walk left " << from << " by no edge";
    for (const auto& [to, weight] : edges) {
      const double expected = total_steps * weight / total_weight;
      statistic += std::pow(steps[from][to] - expected, 2) / expected;
    }
    freedom += static_cast<double>(edges.size()) - 1;
  }
  return (statistic - freedom) / std::sqrt(2 * freedom);
}

TEST(Walk, StepsPassAChiSquaredTestAgainstTheWeights) {
  const Graph graph = random_graph(16, 40, 0);
  for (const bool weighted : {true, false}) {
    const WalkGraph walks(graph, {spread_path()}, weighted);
    const double own = misfit(graph, walks, weighted);
    RecordProperty(weighted ? "weighted" : "uniform", std::to_string(own));
    EXPECT_LT(std::abs(own), 3);
    EXPECT_GT(misfit(graph, walks, !weighted), 100);
  }
}

TEST(Walk, AliasTablesHoldWeightsThatDifferAMillionfold) {
  const std::vector<Edge> edges{{0, 1}, {1, 1e-6F}, {2, 0.3F}, {3, 1e-3F}, {4, 1}, {5, 2e-6F}};
  std::vector<Slot> slots(edges.size());
  fill_alias_table(edges, slots.data());
  std::vector<double> mass(edges.size());
  for (const Slot& slot : slots) {
    mass[slot.node] += slot.threshold * 0x1p-32;
    mass[slot.alias] += 1 - slot.threshold * 0x1p-32;
  }
  for (const Edge& edge : edges) EXPECT_NEAR(mass[edge.node] / mass[0] / edge.weight, 1, 1e-3) << edge.node;
}

TEST(Walk, IsKeyedByEpochStartAndNumber) {
  const WalkGraph walks(random_graph(16, 40, 0), {spread_path()}, true);
  EXPECT_EQ(walk(walks, 3, 1, 40, 2), walk(walks, 3, 1, 40, 2));
  EXPECT_NE(walk(walks, 3, 1, 40, 2), walk(walks, 3, 0, 40, 2));
  EXPECT_NE(walk(walks, 3, 1, 40, 2), walk(walks, 3, 1, 40, 3));
}

TEST(Walk, BouncesOnOneEdgeAndNeverReachesAnIsolatedNode) {
  const WalkGraph walks(graph_of({{}, {{3, 0.5F}}}, 2), {spread_path()}, true);
  EXPECT_THAT(walk(walks, 1), ElementsAre(1, 3, 1, 3, 1, 3, 1));
  EXPECT_THAT(walks.is_linked, ElementsAre(false, true, false, true));
  for (const Node isolated : {0, 2}) {
    EXPECT_FALSE(walks.can_start(isolated));
    EXPECT_THAT(walk(walks, isolated), ElementsAre(isolated));
  }
}

TEST(Walk, GoesNowhereInAGraphOfNoEdges) {
  const WalkGraph walks(graph_of({{}, {}}, 0), {spread_path()}, true);
  EXPECT_FALSE(walks.can_start(1));
  EXPECT_THAT(walk(walks, 1), ElementsAre(1));
}

TEST(Walk, NeverEntersAHeldOutStory) {
  Graph graph = graph_of({{{2, 0.01F}}, {{2, 1}}}, 1);
  graph.is_held_out[1] = graph.has_held_out = true;
  const WalkGraph walks(graph, {spread_path()}, true);
  EXPECT_THAT(walk(walks, 2), ElementsAre(2, 0, 2, 0, 2, 0, 2));
  EXPECT_FALSE(walks.can_start(1));
}

/// Stories 0 and 1 are spread by users 2 and 3. User 2 follows 3, and 3 mentions 4.
WalkGraph social(const std::vector<std::string>& texts) {
  Graph graph = graph_of({{{2, 1}}, {{3, 1}}}, 3);
  graph.follows = csr_of({{}, {}, {{3, 1}}});
  graph.mentions = csr_of({{}, {}, {}, {{4, 1}}});
  std::vector<Metapath> paths(texts.size());
  std::ranges::transform(texts, paths.begin(), Metapath::parse);
  return {graph, paths, true};
}

TEST(Metapath, AWalkKeepsToItsCycleAndStopsAtADeadEnd) {
  EXPECT_THAT(walk(social({"story -spread- user -follow- user -spread- story"}), 0), ElementsAre(0, 2, 3, 1, 3));
  EXPECT_THAT(walk(social({"user -followed- user"}), 3), ElementsAre(3, 2));
  EXPECT_THAT(walk(social({"user -mention- user -mentioned- user"}), 3, 0, 4), ElementsAre(3, 4, 3, 4));
  EXPECT_FALSE(social({"user -follow- user"}).can_start(0));
  EXPECT_FALSE(social({"user -follow- user"}).can_start(3));
}

TEST(Metapath, ANodesWalksTakeTurnsAmongTheCycles) {
  const WalkGraph walks = social({spread_path().text(), "user -follow- user"});
  EXPECT_THAT(walk(walks, 2, 0, 3), ElementsAre(2, 0, 2));
  EXPECT_THAT(walk(walks, 2, 1, 3), ElementsAre(2, 3));
}

TEST(Metapath, ReadsBackItsTextAndRefusesWhatIsNoCycle) {
  EXPECT_EQ(Metapath::parse("user-spread-story  -spread- user").text(), "user -spread- story -spread- user");
  EXPECT_THAT([] { Metapath::parse("user -spread- story"); }, Refuses("expected a cycle"));
  EXPECT_THAT([] { Metapath::parse(""); }, Refuses("expected a cycle"));
  EXPECT_THAT([] { Metapath::parse("user -likes- user"); }, Refuses("not \"likes\""));
  EXPECT_THAT([] { Metapath::parse("user -spread- user"); }, Refuses("spread does not join a user to a user"));
  EXPECT_THAT([] { Metapath::parse("story -follow- story"); }, Refuses("follow does not join a story to a story"));
}

}  // namespace
}  // namespace hearsay::graph
