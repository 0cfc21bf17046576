#include "sources/imported.h"

namespace hearsay::sources {
namespace {

using Bluesky = Imported;

std::string post(int id, const char* user, int parent = 0, const char* more = "") {
  const std::string reply =
      base::format(R"(, "reply": {{"parent": {{"uri": "p{}"}}, "root": {{"uri": "p1"}}}})", parent);
  return base::format(R"({{"uri": "p{0}", "author": {{"did": "{1}", "handle": "{1}.test"}}, "likeCount": 4,)"
                      R"( "indexedAt": "2025-02-01T11:00:00Z", "record": {{"text": "t{0}",)"
                      R"( "createdAt": "2025-02-01T19:0{2}:00.123456789+09:00"{3}{4}}}}})",
                      id, user, id % 10, parent == 0 ? "" : reply, more);
}

TEST_F(Bluesky, AThreadHasItsParentsAndReplies) {
  const char* facets = R"(, "facets": [{"features": [{"tag": "elm"}, {"did": "m"}, {"uri": "https://x.test"}]}])";
  write("thread.json", base::format(R"({{"thread": {{"post": {}, "parent": {{"post": {}}},)"
                                    "\n"
                                    R"( "replies": [{{"post": {}}}, {{"uri": "p9", "notFound": true}}]}}}})",
                                    post(2, "b", 1), post(1, "a", 0, facets), post(3, "c", 2)));
  write("profile.json", R"({"did": "a", "handle": "a.test", "followersCount": 12})");
  import({.format = "bluesky", .labels = scratch.write("labels.csv", "id,label\np1,fake\n")});
  EXPECT_THAT(posts(0), ElementsAre("share a 0 - t1", "reply b 60 - t2", "reply c 120 b t3"));
  EXPECT_EQ(std::tuple(threads[0].story.time, labels()[0], user("a").followers, counts.mentions),
            std::tuple(parse_date("2025-02-01T10:01:00.123Z"), "fake", 12, 1));
  EXPECT_THAT(threads[0].story.tags, ElementsAre("elm"));
  EXPECT_THAT(report, HasSubstr("deleted or blocked: 1"));
}

TEST_F(Bluesky, FeedsGiveRepostsAndSearchesGivePosts) {
  write("a.jsonl", base::format(R"({{"feed": [{{"post": {0}, "reason": {{"by": {{"did": "r"}}, "indexedAt":)"
                                R"( "2025-02-01T10:09:00.123Z"}}}}, {{"post": {1}, "reply": {{"root": {0}, "parent":)"
                                R"( {{"uri": "p2", "blocked": true}}}}}}]}})"
                                "\n"
                                R"({{"posts": [{2}]}})"
                                "\n"
                                R"({{"uri": "p1", "repostedBy": [{{"did": "s"}}]}})",
                                post(1, "a"), post(3, "c", 2), post(5, "d")));
  import({.format = "bluesky"});
  EXPECT_THAT(ids(), ElementsAre("p1", "p5"));
  EXPECT_THAT(posts(0), ElementsAre("share a 0 - t1", "reply c 120 - t3", "repost r 480 -", "repost s - -"));
}

TEST_F(Bluesky, ADateInTheFutureGivesWayToTheTimeOfIndexing) {
  write("a.json",
        R"({"uri": "p", "indexed_at": "2025-02-01T11:00:00Z", "record": {"created_at": "2077-01-01T00:00:00Z"}})");
  import({.format = "bluesky"});
  EXPECT_EQ(threads.at(0).story.time, parse_date("2025-02-01T11:00:00Z"));
}

TEST_F(Bluesky, TheLongestChainOfRepliesIsReadAndDeeperJsonIsRefused) {
  const auto chain = [](int posts) {
    std::string thread = "{\"thread\": ";
    for (int id = 1; id <= posts; ++id) thread += "{\"post\": " + post(id, "a", id - 1) + ", \"replies\": [";
    for (int id = 1; id <= posts; ++id) thread += "]}";
    return thread + "}";
  };
  write("a.json", chain(1001));
  import({.format = "bluesky"});
  EXPECT_EQ(counts.posts, 1001);
  write("a.json", chain(1100));
  EXPECT_THAT(importing({.format = "bluesky"}), Refuses("nests deeper than the limit of 2048"));
}

}  // namespace
}  // namespace hearsay::sources
