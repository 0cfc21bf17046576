#include "embed/factorisation.h"

#include <ATen/ops/arange.h>

#include "base/tensors.h"
#include "embed/proximity.h"
#include "support/small_graphs.h"
#include "support/support.h"

namespace hearsay::embed {
namespace {

using graph::Edge;
using graph::Node;

std::map<Node, float> row_of(const graph::Graph& graph, Node start, bool weighted = true,
                             const graph::Metapath& path = spread_path()) {
  const graph::Csr rows = proximity(graph::WalkGraph(graph, {path}, weighted), graph.stories(), {&start, 1}, {}, 1);
  std::map<Node, float> row;
  for (const auto [node, probability] : rows.edges) row[node] = probability;
  return row;
}

auto near(Node node, float probability) { return testing::Pair(node, testing::FloatNear(probability, 1e-6F)); }

/// Users 2 and 3 have only story 0, user 4 has both, and user 5 has only story 1.
graph::Graph two_stories() { return graph_of({{{2, 1}, {3, 0.5}, {4, 0.5}}, {{4, 1.5}, {5, 0.5}}}, 4); }

TEST(Proximity, IsTheProbabilityOfTheNextStory) {
  EXPECT_THAT(row_of(two_stories(), 0), testing::ElementsAre(near(0, 0.75F + 0.25F * 0.25F), near(1, 0.25F * 0.75F)));
  EXPECT_THAT(row_of(two_stories(), 4), testing::ElementsAre(near(0, 0.25), near(1, 0.75)));
  EXPECT_THAT(row_of(two_stories(), 1, /*weighted=*/false), testing::ElementsAre(near(0, 0.25), near(1, 0.75)));
}

TEST(Proximity, FollowsAnyMetapath) {
  graph::Graph graph = two_stories();
  graph.follows = csr_of({{}, {}, {{5, 1}}});
  const auto path = graph::Metapath::parse("story -spread- user -follow- user -spread- story");
  EXPECT_THAT(row_of(graph, 0, true, path), testing::ElementsAre(near(1, 0.5)));
}

TEST(Proximity, IsBoundedWhereAUserHasEveryStory) {
  constexpr Node kStories = 5000;
  const auto row = row_of(graph_of(std::vector(kStories, std::vector<Edge>{{kStories, 1}}), 1), 0);
  EXPECT_THAT(row.size(), testing::AllOf(testing::Ge(32), testing::Le(256)));
}

TEST(TiedUsers, ShareANodeAndLeaveTheWalksBetweenStoriesAsTheyWere) {
  graph::Graph tied = two_stories();
  tied.node_of = {2, 3, 4, 5, graph::kNoNode};
  graph::tie_users(tied);
  EXPECT_THAT(tied.node_of, testing::ElementsAre(3, 3, 2, 4, graph::kNoNode));
  EXPECT_EQ(tied.nodes(), 5);
  EXPECT_EQ(tied.spreaders.of(0).size(), 3);
  for (const bool weighted : {true, false}) {
    const auto untied = row_of(two_stories(), 0, weighted);
    EXPECT_THAT(row_of(tied, 0, weighted), testing::ElementsAre(near(0, untied.at(0)), near(1, untied.at(1))));
  }
}

TEST(TiedUsers, LeaveOutThoseWithOtherEdges) {
  graph::Graph graph = two_stories();
  graph.node_of = {2, 3, 4, 5};
  graph.follows = csr_of({{}, {}, {}, {{5, 1}}});
  graph::tie_users(graph);
  EXPECT_THAT(graph.node_of, testing::ElementsAre(5, 2, 3, 4));
  EXPECT_THAT(graph.follows.of(2), testing::ElementsAre(testing::Field(&Edge::node, 4)));
}

TEST(Factorisation, AtFullRankGivesTheLogOfThePmiOverTheNegatives) {
  constexpr Node kStories = 12;
  const auto graph = std::make_shared<const graph::Graph>(random_graph(kStories, 40, 0));
  const Embedding embedding(graph, {.dimensions = 16}, 0, {});
  const auto projection = factorise(embedding, /*stories_only=*/false);
  const at::Tensor probabilities = projection->frequency.new_zeros({kStories, kStories});
  for (Node story = 0; story < kStories; ++story) {
    for (const auto [other, probability] : row_of(*graph, story)) probabilities[story][other] = probability;
  }
  const at::Tensor expected = probabilities.div(probabilities.mean(0)).div(3).log().clamp_min(-4.6);
  const at::Tensor contexts = embedding.contexts.gather(at::arange(kStories));
  EXPECT_LT(projection->factors[0].mm(contexts.t()).sub(4.6).sub(expected).abs().max().item<double>(), 0.05);
}

TEST(Factorisation, FoldsANewStoryInBesideThoseWhoseUsersItHas) {
  // Two communities of ten stories, each with five users.
  std::vector<std::vector<Edge>> spreaders(20);
  for (Node story = 0; story < 20; ++story)
    spreaders[story] = {{20 + story / 10 * 5 + story % 5, 1}, {20 + story / 10 * 5 + (story + 1) % 5, 0.5}};
  Embedding embedding(std::make_shared<const graph::Graph>(graph_of(spreaders, 10)), {.dimensions = 4}, 0, {});
  embedding.projection = factorise(embedding, /*stories_only=*/false);
  constexpr Node kUnseen = 30;
  const std::vector<std::vector<Edge>> held_out{{{26, 1}, {kUnseen, 1}}, {{21, 1}}, {{kUnseen, 1}}};
  const at::Tensor rows = embedding.fold_in(held_out);
  const auto nearest = [&](int64_t row) {
    return embedding.vectors.gather(at::arange(20)).sub(rows[row]).square().sum(1).argmin().item<int64_t>();
  };
  EXPECT_GE(nearest(0), 10);
  EXPECT_LT(nearest(2), 10);
  EXPECT_TRUE(rows[1].equal(rows[0]));
  EXPECT_EQ(rows.slice(0, 3).count_nonzero().item<int64_t>(), 0);
  EXPECT_TRUE(embedding.fold_in(std::span(held_out).subspan(1, 1))[0].equal(rows[2]));
}

}  // namespace
}  // namespace hearsay::embed
