#include "base/format.h"
#include "sources/imported.h"

namespace hearsay::sources {
namespace {

using corpus::Part;

/// 100,000 shifted left by 22 bits.
constexpr const char* kTweet = "419430400000";
constexpr corpus::Time kTweetTime = 1288834974657 + 100'000;

class Glan : public Imported {
 protected:
  void SetUp() override {
    write("x.train", base::format("{}\ta\ttab\ttrue\r\n", kTweet));
    write("x.dev", "s2\t\tfalse\n");
    write("x.test", "\ns3\tc\ttrue");
    write("x_graph.txt", base::format("{}\tb:0.25 a:1.0\ns2\tb:0.5\nother\tz:1.0\n", kTweet));
    write(base::format("replies/{}.txt", kTweet), " second to none\r\n\r\nfirst\r\n");
  }
};

TEST_F(Glan, ReadsEdgesRepliesSplitAndEvents) {
  import({.format = "glan", .events = File(scratch.write("events.txt", "true\tE1\ts3\t9\n"))});
  ASSERT_EQ(counts.stories, 3);
  EXPECT_EQ(threads[0].story.text, "a\ttab");
  EXPECT_EQ(threads[0].story.time, kTweetTime);
  EXPECT_EQ(user_id(threads[0].story.author), "a");
  EXPECT_THAT(posts(0),
              ElementsAre("share a 0 -", "repost b 180 -", "reply - - - second to none", "reply - - - first"));
  EXPECT_THAT(posts(1), ElementsAre("repost b 60 -"));
  EXPECT_EQ(std::tuple(threads[0].story.split, threads[1].story.split, threads[2].story.split),
            std::tuple(Part::kTrain, Part::kValidation, Part::kTest));
  EXPECT_EQ(threads[2].story.event, "E1");
  EXPECT_THAT(report, AllOf(HasSubstr("graph lines of unknown stories: 1"), HasSubstr("events file lacks: 2")));
}

TEST_F(Glan, RefusesBadInput) {
  EXPECT_THAT(importing({.format = "glan", .events = File(scratch.write("e.txt", "true\tE1\tnone\n"))}),
              Refuses("e.txt: names none of these stories"));
  EXPECT_THAT(importing({.format = "glan", .dates = "dmy"}), Refuses("--dates does not apply"));
  EXPECT_THAT(importing({.format = "glam"}), Refuses("did you mean \"glan\""));
  EXPECT_THAT(importing({.format = "weibo"}), Refuses("the format weibo needs Weibo/ID.json"));
  for (const char* edge : {"b:0", "b:2", "b:nan", "b", ":1"}) {
    write("x_graph.txt", base::format("s2\ta:1\ns3\t{}\n", edge));
    EXPECT_THAT(importing({.format = "glan"}), Refuses("x_graph.txt:2: expected user:weight")) << edge;
  }
  write("x_graph.txt", "s2;a:1\n");
  EXPECT_THAT(importing({.format = "glan"}), Refuses("x_graph.txt:1: gives no story an edge"));
  write("x.test", "s2\tagain\ttrue\n");
  EXPECT_THAT(importing({.format = "glan"}), Refuses("x.test:1: story \"s2\" appears twice"));
}

using TwitterTree = Imported;

TEST_F(TwitterTree, CopesWithTheOdditiesOfThePublishedTrees) {
  write("label.txt", "true:1\r\nfalse:2\r\nfalse:9\r\n");
  write("source_tweets.txt", "1\tone\r\n2\ttwo\r\n3\tthree\r\n");
  write("tree/1.txt",
        "['a', '1', '0.0']->['b', '1', '1.5']\r\n"
        "['ROOT', 'ROOT', '0.0']->['a', '1', '0.0']\r\n"
        "['a', '1', '0.0']->['b', '1', '1.5']\r\n"
        "['b', '1', '1.5']->['b', '1', '1.5']\r\n"
        "['b', '1', '1.5']->['c', '7', '2.0']\r\n"
        "['c', '7', '2.0']->['b', '1', '3.0']\r\n");
  write("tree/2.txt", "['ROOT', 'ROOT', '0.0']->['e', '8', '-2.0']\n['e', '8', '-2.0']->['f', '2', '0.0']\n");
  import({.format = "twitter-tree"});
  EXPECT_THAT(labels(), ElementsAre("true", "false", ""));
  EXPECT_THAT(posts(0), ElementsAre("share a 0 -", "repost b 90 -", "reply c 120 b", "repost b 180 c"));
  EXPECT_THAT(posts(1), ElementsAre("reply e -120 -", "share f 0 -"));
  EXPECT_EQ(user_id(threads[1].story.author), "f");
  for (const char* line : {"repeated lines: 1", "self loops: 1", "root is another tweet: 1", "no tree: 1",
                           "labels of unknown stories: 1"}) {
    EXPECT_THAT(report, HasSubstr(line));
  }
  write("tree/3.txt", "['ROOT', 'ROOT', '0.0']->['a', '3', '0.0']\n['a', '3', '0.0']->['b', '3");
  EXPECT_THAT(importing({.format = "twitter-tree"}), Refuses("3.txt:2: expected ['user'"));
}

TEST_F(TwitterTree, SetChoosesOneOfSeveral) {
  write("first/source_tweets.txt", "1\tone\n");
  write("second/source_tweets.txt", "2\ttwo\n");
  EXPECT_THAT(importing({.format = "twitter-tree"}), Refuses("choose a folder with --set"));
  import({.format = "twitter-tree", .set = "second"});
  EXPECT_EQ(threads.at(0).story.text, "two");
}

std::string tweet(int id, const std::string& user, int minute, const std::string& text, const std::string& more = "") {
  return base::format(
      R"({{"id": {}, "text": "{}", "created_at": "Sat Apr 25 14:{:02}:00 +0000 2020", {})"
      R"("user": {{"id_str": "{}", "screen_name": "{}_handle", "followers_count": 5, "listed_count": -1}}}})",
      id, text, minute, more, user, user);
}

using Pheme = Imported;

TEST_F(Pheme, ReadsTheSchemeLayout) {
  const std::string thread = "threads/en/flood/1/";
  write(thread + "source-tweets/1.json", tweet(1, "a", 0, "R&amp;D &amp;lt; \\ud83d\\ude00 \\ud83d"));
  write(thread + "reactions/1.json", tweet(1, "a", 0, "again"));
  write(thread + "reactions/2.json",
        tweet(2, "b", 1, "no", R"("in_reply_to_status_id": 1, "entities": {"user_mentions": [{"id_str": "c"}]},)"));
  write(thread + "reactions/3.json", tweet(3, "c", 2, "yes", R"("in_reply_to_status_id_str": "2",)"));
  write(thread + "retweets.json",
        tweet(4, "d", 3, "RT", R"("retweeted_status": {"id": 1},)") + "\n" + tweet(5, "e", 4, "RT"));
  write(thread + "who-follows-whom.dat", "b\ta\nb\ta\nb\tz\n");
  int id = 0;
  for (const char* annotation : {R"({"misinformation": "1", "true": 0})", R"({"misinformation": 0, "true": "1"})",
                                 R"({"misinformation": "0"})"}) {
    write(base::format("threads/en/flood/{}/annotation.json", ++id), annotation);
  }
  for (id = 2; id <= 4; ++id)
    write(base::format("threads/en/flood/{0}/source-tweets/{0}.json", id), tweet(id, "a", 0, "x"));
  import({.format = "pheme"});

  EXPECT_THAT(labels(), ElementsAre("false", "true", "unverified", ""));
  EXPECT_EQ(std::pair(threads[0].story.event, threads[0].story.publisher),
            std::pair(std::string("flood"), std::string("a_handle")));
  EXPECT_THAT(posts(0), ElementsAre("share a 0 - R&D &lt; 😀 \uFFFD", "reply b 60 - no", "reply c 120 b yes",
                                    "repost d 180 - RT", "repost e 240 - RT"));
  EXPECT_THAT(follows, ElementsAre("b>a", "b>z"));
  const corpus::User& mentioned = users.at(threads[0].posts[1].mentions.at(0));
  EXPECT_EQ(std::tuple(mentioned.handle, mentioned.followers, mentioned.listed), std::tuple("c_handle", 5, -1));
}

TEST_F(Pheme, ReadsTheRumourLayoutFromAnyLevel) {
  write("fire-all-rnr-threads/rumours/1/source-tweets/1.json", tweet(1, "a", 0, "x"));
  write("fire-all-rnr-threads/rumours/1/source-tweets/._1.json", "\x05\x16");
  write("fire-all-rnr-threads/non-rumours/2/source-tweet/2.json", tweet(2, "a", 0, "y"));
  write("fire-all-rnr-threads/non-rumours/3/reactions/4.json", tweet(4, "a", 0, "z"));
  import({.format = "pheme"});
  EXPECT_THAT(labels(), ElementsAre("non-rumour", "rumour"));
  EXPECT_THAT(report, HasSubstr("threads with no source: 1"));
  for (const char* level : {"rumours/", "rumours/1", "rumours/1/source-tweets/.."}) {
    import({.format = "pheme", .input = scratch / "in/fire-all-rnr-threads" / level});
    EXPECT_THAT(labels(), ElementsAre("rumour")) << level;
    EXPECT_EQ(threads[0].story.event, "fire") << level;
  }
  EXPECT_THAT(importing({.format = "pheme", .labels = "veracity"}), Refuses("has no annotation.json"));
  write("fire-all-rnr-threads/rumours/1/annotation.json", R"({"is_rumour": "rumour", "misinformation": 1})");
  write("fire-all-rnr-threads/non-rumours/2/annotation.json", R"({"is_rumour": "nonrumour"})");
  import({.format = "pheme", .labels = "veracity"});
  EXPECT_THAT(labels(), ElementsAre("", "false"));
  for (const char* no_verdict : {R"({"misinformation": 1, "true": "1"})", R"({"true": 1})", "{}"}) {
    write("fire-all-rnr-threads/rumours/1/annotation.json", no_verdict);
    import({.format = "pheme", .labels = "veracity"});
    EXPECT_THAT(labels(), ElementsAre("", "")) << no_verdict;
  }
}

using FakeHealth = Imported;

TEST_F(FakeHealth, ReadsTheCrawlersFoldersButNotTheReviewersWords) {
  write(
      "reviews/HealthStory.json",
      R"([{"news_id": "n1", "rating": 2, "tags": ["diet"], "news_source": "Daily", "title": "GIVEAWAY",)"
      R"("description": "GIVEAWAY", "summary": {"a": "GIVEAWAY"}, "criteria": ["GIVEAWAY"]}, {"news_id": "n2", "rating": 3}])");
  write("content/HealthStory/n1.json", R"({"title": "Tea", "text": "It cures.", "publish_date": null})");
  write("content/HealthRelease/r1.json", R"({"text": "Other", "source": "Lab", "publish_date": 1587825000.0})");
  write("engagements/HealthStory/n1/tweets/1.json", tweet(1, "a", 0, "read"));
  write("engagements/HealthStory/n1/retweets/2.json",
        tweet(2, "b", 1, "RT", R"("retweeted_status": {"id_str": "1"},)"));
  write("engagements/HealthStory/n1/replies/3.json", tweet(3, "c", 2, "hm", R"("in_reply_to_status_id": 1,)"));
  write("engagements/HealthStory/gone/tweets/4.json", tweet(4, "a", 0, "lost"));
  write("user_network/user_timeline_tweets/a.json",
        base::format(R"([{}, {}, {{"created_at": "2020-01-01"}}])", tweet(8, "a", 0, ""), tweet(9, "a", 9, "")));
  write("user_network/user_profiles/x.json", R"({"id_str": "x", "verified": true})");
  write("user_network/user_followers/a.json", R"({"ids": ["x", 9007199254740993]})");
  write("user_network/following/a.json", R"({"ids": ["b"]})");
  import({.format = "fakehealth"});

  EXPECT_THAT(labels(), ElementsAre("fake", "real", ""));
  const corpus::Story& story = threads[0].story;
  EXPECT_EQ(std::tuple(story.text, story.publisher, story.rating, story.time),
            std::tuple("Tea\nIt cures.", "Daily", 2.0F, corpus::kNoTime));
  EXPECT_THAT(story.tags, ElementsAre("diet"));
  EXPECT_EQ(std::tuple(threads[2].story.publisher, threads[2].story.time),
            std::tuple("Lab", parse_date("2020-04-25 14:30")));
  EXPECT_THAT(posts(0), ElementsAre("share a 0 - read", "repost b 60 a RT", "reply c 120 a hm"));
  EXPECT_EQ(users.at(threads[0].posts[0].user).max_posts_a_day, 2);
  EXPECT_THAT(follows, testing::UnorderedElementsAre("x>a", "9007199254740993>a", "a>b"));
  EXPECT_THAT(users,
              Contains(AllOf(testing::Field(&corpus::User::id, "x"), testing::Field(&corpus::User::verified, 1))));
  EXPECT_THAT(report, HasSubstr("tweets on unknown stories: 1"));
  EXPECT_EQ(base::read_file(scratch / "corpus.h5").find("GIVEAWAY"), std::string::npos);

  import({.format = "fakehealth", .set = "healthstory"});
  EXPECT_EQ(counts.stories, 2);
  EXPECT_THAT(importing({.format = "fakehealth", .set = "Health"}), Refuses("only HealthRelease and HealthStory"));
}

}  // namespace
}  // namespace hearsay::sources
