#include "sources/imported.h"

namespace hearsay::sources {
namespace {

class X : public Imported {
 protected:
  void expect_the_thread() {
    EXPECT_THAT(ids(), ElementsAre("1"));
    EXPECT_THAT(posts(0),
                ElementsAre("share a 0 - Shut &\nbarred", "repost b 60 -", "reply c 120 - So?", "reply b 180 c Yes"));
    EXPECT_THAT(threads.at(0).story.tags, ElementsAre("elm"));
    EXPECT_EQ(threads[0].posts[0].likes, 9);
    EXPECT_EQ(std::tuple(user("c").handle, user("c").followers, user("c").verified), std::tuple("Cy", 12, 1));
    ASSERT_EQ(threads[0].posts[3].mentions.size(), 1);
    EXPECT_EQ(user_id(threads[0].posts[3].mentions[0]), "c");
  }
};

/// The fields of a tweet, without their braces.
std::string fields(int id, const char* user, int conversation, const std::string& rest) {
  return base::format(R"("id": "{0}", "author_id": "{1}", "conversation_id": "{2}",)"
                      R"( "created_at": "2024-05-01T10:0{3}:00.000Z", {4})",
                      id, user, conversation, id - 1, rest);
}
std::string refers(const char* type, const std::string& to) {
  return base::format(R"("referenced_tweets": [{{"type": "{}", {}}}])", type, to);
}

const std::string kSource =
    fields(1, "a", 1,
           R"("text": "Shut…", "note_tweet": {"text": "Shut &amp;\nbarred"},)"
           R"( "public_metrics": {"like_count": 9}, "entities": {"hashtags": [{"tag": "elm"}]})");
const std::string kProfile =
    R"({"id": "c", "username": "Cy", "verified": true, "public_metrics": {"followers_count": 12}})";
const std::string kReply = fields(3, "c", 1, R"("text": "So?", )" + refers("replied_to", R"("id": "1")"));
const std::string kAnswer =
    fields(4, "b", 1,
           R"("text": "Yes", "entities": {"mentions": [{"username": "cy"}]}, )" + refers("replied_to", R"("id": "3")"));

TEST_F(X, PagesGiveARetweetTheTweetThatItIncludes) {
  const std::string retweet = fields(2, "b", 2, R"("text": "RT @a: Shut…", )" + refers("retweeted", R"("id": "1")"));
  write("a.jsonl", base::format(R"({{"data": [{{{}}}, {{{}}}, {{{}}}], "includes": {{"users": [{}], "tweets": [{{{}}},)"
                                R"( {{"id": "77", "text": "pinned"}}]}}, "errors": [{{"title": "Not Found Error"}}]}})"
                                "\n{{\"meta\": {{\"result_count\": 0}}}}\n",
                                kAnswer, kReply, retweet, kProfile, kSource));
  import({.format = "x"});
  expect_the_thread();
  EXPECT_THAT(report, AllOf(HasSubstr("errors that X returned"), HasSubstr("came only inside another")));
}

TEST_F(X, FlattenedTweetsGiveTheSame) {
  write("a.jsonl",
        base::format("{{{}}}\n{{{}, \"author\": {}}}\n{{{}}}\n",
                     fields(2, "b", 2, R"("text": "RT", )" + refers("retweeted", kSource)), kReply, kProfile, kAnswer));
  import({.format = "x"});
  expect_the_thread();
}

TEST_F(X, CsvGivesTheSame) {
  write("a.csv",
        "id,conversation_id,referenced_tweets.replied_to.id,referenced_tweets.retweeted.id,author_id,created_at,text,"
        "public_metrics.like_count,entities.hashtags,entities.mentions,author.username,author.verified,"
        "author.public_metrics.followers_count,lang\n"
        R"(1,1,,,a,2024-05-01T10:00:00.000Z,Shut &amp;\nbarred,9,"[""#elm""]",,,,,en)"
        "\n"
        R"(2,2,,1,b,2024-05-01T10:01:00.000Z,Shut &amp;\nbarred,9,"[""#elm""]",,,,,en)"
        "\n"
        "3,1,1,,c,2024-05-01T10:02:00.000Z,So?,0,,,Cy,True,12,en\n"
        R"(4,1,3,,b,2024-05-01T10:03:00.000Z,Yes,0,,"[""@cy""]",,,,en)");
  import({.format = "x"});
  expect_the_thread();
  EXPECT_THAT(report, HasSubstr("columns of a.csv: 1 (first: \"lang\")"));
}

TEST_F(X, ARetweetsRowStandsInForItsOriginal) {
  write("a.csv",
        "id,conversation_id,referenced_tweets.retweeted.id,retweeted_user_id,author_id,text\n"
        "419434594304000000,,419430400000000000,a,b,news\n");
  import({.format = "x"});
  EXPECT_THAT(posts(0), ElementsAre("share a 0 - news", "repost b 1000 -"));
}

TEST_F(X, AQuoteIsAStoryAndAnOrphanIsCountedUnlessItIsLabelled) {
  write("a.jsonl",
        base::format("{{{}}}\n{{{}}}\n{{{}}}\n", fields(2, "b", 2, R"("text": "Look", )" + refers("quoted", kSource)),
                     fields(5, "c", 9, R"("text": "lost")"), fields(6, "c", 9, R"("text": "checked")")));
  import({.format = "x", .labels = scratch.write("labels.csv", "tweet,label\n6,fake\n8,real\n"), .map = {"id=tweet"}});
  EXPECT_THAT(ids(), ElementsAre("2", "6"));
  EXPECT_THAT(labels(), ElementsAre("", "fake"));
  EXPECT_THAT(report, AllOf(HasSubstr("whose story is absent: 1"), HasSubstr("labels of unknown stories: 1")));
}

TEST_F(X, TheCopyThatWasFetchedLastWins) {
  const auto copy = [](const char* text, int day) {
    return base::format(R"({{"id": "1", "text": "{}", "__twarc": {{"retrieved_at": "2024-05-0{}T00:00:00+00:00"}}}})",
                        text, day);
  };
  const std::string path = write("a.jsonl", copy("late", 2) + "\n" + copy("early", 1));
  import({.format = "x", .input = path + ":label=fake"});
  EXPECT_THAT(texts(), ElementsAre("late"));
  EXPECT_THAT(labels(), ElementsAre("fake"));
}

TEST_F(X, TweetsOfTheOlderApiKeepTheirThreads) {
  write(
      "a.jsonl",
      R"({"id_str": "2", "text": "RT", "user": {"id": 8}, "retweeted_status": {"id_str": "1", "full_text": "a", "user": {"id": 7}}})"
      "\n"
      R"({"id_str": "3", "text": "b", "user": {"id": 9}, "in_reply_to_status_id_str": "1"})");
  import({.format = "x"});
  EXPECT_THAT(posts(0), ElementsAre("share 7 - - a", "repost 8 - -", "reply 9 - - b"));
}

TEST_F(X, BadRecordsAreRefusedOrSkippedWithAnyThreads) {
  std::string lines;
  for (int i = 0; i < 100; ++i) lines += base::format("{{\"id\": \"{}\", \"text\": \"a\"}}\n", i);
  write("a.jsonl", lines + "{\"id\": 1.7e18, \"text\": \"b\"}\n{\"name\": \"x\"}\n{\"id\": \"cut");
  write("notes.txt", "x");
  EXPECT_THAT(importing({.format = "x"}), Refuses("a.jsonl:101: the id 1.7000000000000000e+18 was saved as a real"));
  EXPECT_EQ(import({.format = "x", .skip_damaged = true, .threads = 1}),
            import({.format = "x", .skip_damaged = true, .threads = 3}));
  EXPECT_EQ(counts.stories, 100);
  EXPECT_THAT(report, AllOf(HasSubstr("damaged records: 3"), HasSubstr("files that this import of x does not use: 1")));
}

}  // namespace
}  // namespace hearsay::sources
