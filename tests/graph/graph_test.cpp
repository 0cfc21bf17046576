#include "graph/graph.h"

#include "support/small_corpus.h"
#include "support/support.h"

namespace hearsay::graph {
namespace {

using corpus::Kind;
using corpus::Part;
using corpus::Post;
using corpus::Row;
using corpus::Thread;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

constexpr Row kUnseen = -1;

Post post(Row user, std::optional<int> minute, Kind kind = Kind::kRepost) {
  return {.user = user, .kind = kind, .time = minute ? *minute * kMinute : corpus::kNoTime};
}

Thread thread(std::vector<Post> posts) { return {{.time = 0}, std::move(posts)}; }

/// A node's edges, as users' rows in the corpus and weights.
std::vector<std::pair<Row, float>> edges(const Graph& graph, const Csr& csr, Node node) {
  std::vector<std::pair<Row, float>> found;
  for (const auto [user, weight] : csr.of(node)) {
    found.emplace_back(user == graph.unseen_users(node) ? kUnseen : graph.user_rows.at(user - graph.stories()), weight);
  }
  return found;
}

struct GraphTest : testing::Test {
  void make(const std::vector<Thread>& threads, std::vector<Part> parts = {}) {
    parts.resize(threads.size(), Part::kTrain);
    const auto corpus = small_corpus(scratch / "corpus.h5", threads, 8, follows).until(cutoff);
    graph = build(corpus, parts, settings, {.follows = true, .mentions = true});
  }
  auto spreaders(Node story) const { return edges(graph, graph.spreaders, story); }

  Scratch scratch;
  Settings settings;
  std::optional<base::Duration> cutoff;
  std::vector<std::pair<Row, Row>> follows;
  Graph graph;
};

TEST_F(GraphTest, AUserHasOneEdgeThatWeighsByTheirEarliestPost) {
  make({{{.author = 5, .time = 10 * kMinute},
         {post(1, 19), post(1, 11), post(5, 30), post(2, 13, Kind::kReply), post(3, 4), post(corpus::kNoRow, 12)}}});
  EXPECT_THAT(spreaders(0), ElementsAre(Pair(5, 1), Pair(3, 1), Pair(1, 0.5), Pair(2, 0.25)));
}

TEST_F(GraphTest, RepliesNeedNotCountAsSpread) {
  settings.spread = {Kind::kShare, Kind::kRepost};
  make({thread({post(1, 0, Kind::kReply), post(1, 1), post(2, 3, Kind::kReply)})});
  EXPECT_THAT(spreaders(0), ElementsAre(Pair(1, 0.5)));
}

TEST_F(GraphTest, AStoryWithNoTimeTakesItsEarliestPosts) {
  make({{{}, {post(1, 103), post(2, 100)}}});
  EXPECT_THAT(spreaders(0), ElementsAre(Pair(2, 1), Pair(1, 0.25)));
}

TEST_F(GraphTest, AnEdgeWithNoTimeTakesTheMedianOfTrainingStoriesOrOne) {
  settings.scope = Scope::kAll;
  const Thread untimed = thread({post(0, std::nullopt)});
  make({untimed, thread({post(1, 1), post(2, 3), post(3, 7)}), thread({post(4, 0), post(5, 0), post(6, 0)})},
       {Part::kTest, Part::kTrain, Part::kTest});
  EXPECT_THAT(spreaders(0), ElementsAre(Pair(0, 0.25)));
  make({untimed});
  EXPECT_THAT(spreaders(0), ElementsAre(Pair(0, 1)));
}

TEST_F(GraphTest, TheLeastDegreeCountsWhatTheCutoffLeaves) {
  const std::vector threads{thread({post(1, 1), post(2, 3), post(3, 3)}), thread({post(1, 60), post(2, 61)})};
  settings.min_user_degree = 2;
  make(threads);
  EXPECT_THAT(graph.user_rows, ElementsAre(1, 2));
  cutoff = std::chrono::hours(1);
  make(threads);
  EXPECT_THAT(graph.user_rows, ElementsAre(1));
  EXPECT_THAT(spreaders(0), ElementsAre(Pair(1, 0.5)));
}

TEST_F(GraphTest, HeldOutStoriesAddNoUsersUnlessTheScopeIsAll) {
  const std::vector threads{thread({post(1, 0)}), thread({post(2, 0), post(1, 1), post(3, 3)}), thread({post(2, 0)}),
                            thread({post(4, 0)})};
  const std::vector parts{Part::kTrain, Part::kTest, Part::kValidation, Part::kNone};
  settings.scope = Scope::kTrain;
  make(threads, parts);
  EXPECT_THAT(graph.is_held_out, ElementsAre(false, true, true, false));
  EXPECT_THAT(graph.user_rows, ElementsAre(1, 4));
  EXPECT_THAT(spreaders(1), ElementsAre(Pair(kUnseen, 1), Pair(1, 0.5), Pair(kUnseen, 0.25)));

  settings.min_user_degree = 2;
  make(threads, parts);
  EXPECT_THAT(graph.user_rows, IsEmpty());
  settings.scope = Scope::kAll;
  make(threads, parts);
  EXPECT_FALSE(graph.has_held_out);
  EXPECT_THAT(graph.user_rows, ElementsAre(1, 2));
}

TEST_F(GraphTest, FollowsAndMentionsJoinOnlyUsersOfTheGraph) {
  const auto naming = [](Row user, std::vector<Row> mentions) {
    return Post{.user = user, .time = 0, .mentions = std::move(mentions)};
  };
  follows = {{1, 2}, {1, 7}, {7, 2}};
  make({thread({naming(1, {1, 2, 7})}), thread({naming(1, {2}), post(2, 1)}), thread({naming(2, {1})})},
       {Part::kTrain, Part::kTrain, Part::kTest});
  const Node first = graph.stories();
  EXPECT_THAT(edges(graph, graph.follows, first), ElementsAre(Pair(2, 1)));
  EXPECT_THAT(edges(graph, graph.mentions, first), ElementsAre(Pair(2, 2)));
  EXPECT_EQ(graph.follows.edges.size(), 1);
  EXPECT_EQ(graph.mentions.edges.size(), 1);
}

}  // namespace
}  // namespace hearsay::graph
