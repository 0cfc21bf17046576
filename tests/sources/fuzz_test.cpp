#include "support/fuzz.h"

#include <map>

#include "base/format.h"
#include "corpus/corpus.h"
#include "sources/import.h"
#include "sources/tables/split_file.h"
#include "support/workbooks.h"

namespace hearsay::sources {
namespace {

/// Damages each file in turn. What is imported must be a corpus that reads back.
void fuzz_import(const std::string& format, const std::map<std::string, std::string>& files,
                 ImportOptions options = {}) {
  const Scratch scratch;
  std::tie(options.format, options.input, options.output) = std::tuple(format, scratch / "in", scratch / "corpus.h5");
  options.threads = 1;
  if (files.contains("events.txt")) options.events = io::File(scratch / "in/events.txt");
  for (const auto& [name, contents] : files) scratch.write("in/" + name, contents);
  const auto read_back = [&] {
    const corpus::Corpus corpus(options.output);
    corpus.until(std::chrono::hours(1)).threads(0, corpus.counts().stories, corpus::Detail::kAll);
    corpus.users(0, corpus.counts().users);
    corpus.followers(0, corpus.counts().users);
  };
  for (const auto& [name, contents] : files) {
    SCOPED_TRACE(name);
    fuzz(8, {contents}, [&](const std::string& text) {
      overwrite(options.input / name, text);
      import_corpus(options);
      EXPECT_NO_THROW(read_back());
    });
    overwrite(options.input / name, contents);
  }
}

std::string tweet(int id) {
  return base::format(R"({{"id": {0}, "text": "a &amp; \ud83d", "created_at": "Sat Apr 25 00:0{0}:00 +0000 2020",)"
                      R"( "in_reply_to_status_id": 1, "user": {{"id": {0}, "followers_count": 3, "verified": true}},)"
                      R"( "entities": {{"user_mentions": [{{"id": 7}}]}}}})",
                      id);
}

TEST(Fuzz, Glan) {
  fuzz_import("glan", {{"x.train", "419430400000\tone\ttrue\r\n2\ttwo\tfalse\n"},
                       {"x_graph.txt", "419430400000\t7:0.25 8:1.0\n2\t7:0.5\n"},
                       {"replies/2.txt", "first\nsecond\n"},
                       {"events.txt", "true\tE1\t2\t9\n"}});
}

TEST(Fuzz, Trees) {
  fuzz_import("twitter-tree", {{"label.txt", "true:1\nfalse:2\n"},
                               {"source_tweets.txt", "1\tone\n2\ttwo\n"},
                               {"tree/1.txt",
                                "['ROOT', 'ROOT', '0.0']->['5', '1', '0.0']\n['5', '1', '0.0']->['6', '1', '2.5']\n"
                                "['6', '1', '2.5']->['7', '3', '4.0']\n['7', '3', '4.0']->['5', '1', '0.0']\n"}});
}

TEST(Fuzz, Weibo) {
  fuzz_import("weibo", {{"Weibo.txt", "eid:1\tlabel:1\t1 2\n"},
                        {"Weibo/1.json", R"([{"mid": "1", "uid": 5, "t": 1364300000, "text": "消息", "verified": 1},
                            {"mid": "2", "uid": 7, "t": 1364300120, "text": "转发微博", "parent": "1"}])"}});
}

TEST(Fuzz, Ced) {
  fuzz_import("ced",
              {{"original-microblog/0_m_1.json", R"({"text": "谣言", "user": {"time": 13}, "time": 1363053942})"},
               {"rumor-repost/0_m_1.json", R"([{"uid": "3", "mid": "1", "parent": "2", "date": "02月29日 00:01"},
                          {"uid": "2", "mid": "2", "parent": "", "text": "假", "date": "2013-12-31 23:59:00"}])"}});
}

TEST(Fuzz, Pheme) {
  fuzz_import("pheme", {{"flood/1/source-tweets/1.json", tweet(1)},
                        {"flood/1/reactions/2.json", tweet(2)},
                        {"flood/1/retweets.json", tweet(3) + "\n" + tweet(4)},
                        {"flood/1/annotation.json", R"({"is_rumour": "rumour", "misinformation": 0, "true": "1"})"},
                        {"flood/1/who-follows-whom.dat", "2\t1\n3\t9\n"}});
}

TEST(Fuzz, FakeHealth) {
  fuzz_import("fakehealth", {{"reviews/HealthStory.json", R"([{"news_id": "n1", "rating": 2, "tags": ["tea"]}])"},
                             {"content/HealthStory/n1.json", R"({"text": "It cures.", "publish_date": 1587825000.0})"},
                             {"engagements/HealthStory/n1/tweets/1.json", tweet(1)},
                             {"user_network/user_timeline_tweets/1.json", "[" + tweet(5) + "]"},
                             {"user_network/user_followers/1.json", R"({"ids": ["2", 9007199254740993]})"}});
}

TEST(Fuzz, Tables) {
  fuzz_import("tables",
              {{"stories.csv",
                "id,text,label,author,time,tags,rating,split\n1,\"a, \"\"b\"\"\nc\",x,7,25/04/2020,p|q,2.5,dev\n"
                "2,d,y,,26/04/2020,\"['r', 's']\",,train\n"},
               {"posts.tsv",
                "id\tstory\tuser\tkind\ttime\ttext\tparent\tlikes\n3\t1\t8\treply\t1587825000\tno\t4\t1,200\n"
                "4\t1\t9\trepost\t\t\"so\t\t3.0\n"},
               {"users.jsonl", R"({"id": 7, "verified": true, "followers": 12, "created": "2010-01-02"})"},
               {"follows.csv", "Title\r\n\r\nfollower;followee\r\n7;8\r\n"},
               {"mentions.csv", "post,user\n3,7\n"}});
  fuzz_import("tables", {{"posts.csv", "id,text,parent,story,label\n1,a,,1,x\n2,b,1,1,\n3,,2,1,\n4,c,0,4,y\n"}});
}

TEST(Fuzz, SeveralTables) {
  fuzz_import("tables",
              {{"day1.json", R"([{"id": 1, "text": "<p>a</p>", "user": "u", "followers": 3, "tags": [{"name": "t"}]},
                                 {"id": 2, "text": "b", "parent": 1, "time": "21-3-1"}])"},
               {"day2.csv", "id,text,parent,story\n2,b,1,1\n3,\"c\nd\",9,1\n4,e,5,\n"}},
              {.skip_damaged = true});
  fuzz_import("tables", {{"a.tsv", "1\tx\tcaf\xE9\t5\n2\ty\t\"b\t6\n"}},
              {.columns = "id,label,text", .encoding = "windows-1252"});
  fuzz_import("tables", {{"a.jsonl.zst", zstd_with_long_window(R"({"id": 1, "text": "a"})")}});
}

TEST(Fuzz, Workbooks) {
  const Scratch scratch;
  const auto read = [&](const std::string& bytes) { io::read_workbook(io::File(overwrite(scratch / "a.xls", bytes))); };
  fuzz(300, {sample_xls()}, read);
  for (Parts parts : {sample_xlsx(), sample_ods()}) {
    fuzz(20, {zipped(parts)}, read);
    for (auto& [name, contents] : parts) {
      const std::string sample = contents;
      fuzz(40, {sample}, [&](const std::string& text) {
        contents = text;
        read(zipped(parts));
      });
      contents = sample;
    }
  }
}

TEST(Fuzz, Ragcl) {
  fuzz_import("ragcl", {{"source/a.json", R"({"source": {"content": "消息", "user id": 7, "tweet id": "a", "label": 1,
      "time": "21-3-14 23:28"}, "comment": [{"comment id": 0, "parent": 1, "content": "b", "user id": "8"},
      {"comment id": 1, "parent": -1, "content": "c", "user name": "n", "user id": 9, "state": 0}]})"}});
}

TEST(Fuzz, RumourEval) {
  fuzz_import("rumoureval",
              {{"train-key.json", R"({"subtaskaenglish": {"2": "deny"}, "subtaskbenglish": {"1": "true"}})"},
               {"flood/1/source-tweet/1.json", tweet(1)},
               {"flood/1/replies/2.json", tweet(2)},
               {"flood/1/structure.json", R"({"1": {"2": {"3": []}}})"},
               {"r/a/source-tweet/a.json", R"({"data": {"children": [{"data": {"id": "a", "title": "t"}}]}})"},
               {"r/a/replies/b.json", R"({"data": {"id": "b", "body": "c", "parent_id": "t3_a"}})"}});
}

TEST(Fuzz, X) {
  fuzz_import("x",
              {{"a.jsonl", R"({"data": [{"id": "2", "text": "b", "author_id": "7", "conversation_id": "1",)"
                           R"( "referenced_tweets": [{"type": "replied_to", "id": "1"}], "entities": {"mentions":)"
                           R"( [{"username": "n"}]}}], "includes": {"tweets": [{"id": "1", "text": "a"}], "users":)"
                           R"( [{"id": "7", "username": "n", "public_metrics": {"tweet_count": 3}}]}})"
                           "\n" +
                               tweet(3)},
               {"b.csv",
                "id,conversation_id,referenced_tweets.retweeted.id,text,entities.hashtags\n"
                "4,4,5,a\\nb,\"[\"\"#t\"\"]\"\n"}});
}

TEST(Fuzz, Bluesky) {
  fuzz_import("bluesky", {{"a.json", R"({"thread": {"post": {"uri": "1", "author": {"did": "7"}, "likeCount": 3,
      "record": {"text": "a", "createdAt": "2025-02-01T10:00:00Z", "facets": [{"features": [{"did": "8"}]}]}},
      "replies": [{"notFound": true}, {"post": {"uri": "2", "record": {"reply": {"parent": {"uri": "1"}}}}}]}}
      {"feed": [{"post": {"uri": "3", "record": {}}, "reason": {"by": {"did": "9"}, "indexedAt": 1700000000}}]})"}});
}

TEST(Fuzz, Reddit) {
  fuzz_import("reddit", {{"RS_1", R"({"id": "1", "title": "a", "selftext": "[removed]", "score": -2})"},
                         {"RC_1", R"({"id": "2", "link_id": "t3_1", "parent_id": 1, "created_utc": "1714557700"})"
                                  "\n"
                                  R"({"id": "3", "link_id": "t3_1", "parent_id": "t1_2", "body": "&gt;"})"}});
}

TEST(Fuzz, Mastodon) {
  fuzz_import("mastodon", {{"a.json", R"([{"id": "1", "uri": "5", "content": "<p>a &amp; <a href='x'>b</a><br>c</p>",
      "account": {"id": "7", "note": "<p>n</p>"}, "tags": [{"name": "t"}], "mentions": [{"id": "8"}]},
      {"descendants": [{"id": "2", "uri": "6", "in_reply_to_id": "1", "content": ""}]},
      {"id": "3", "reblog": {"id": "4", "uri": "5", "content": "a"}}])"}});
}

TEST(Fuzz, SplitFiles) {
  const Scratch scratch;
  fuzz(300, {"id,split\n1,train\n\"2,3\",test\n'=4,\n", "sep=;\r\nID;Split\r\n1;Dev\r\n", "id\tsplit\n\"1\ttest\n"},
       [&](const std::string& text) {
         EXPECT_FALSE(read_split_file(overwrite(scratch / "s.csv", text)).parts.empty());
       });
}

}  // namespace
}  // namespace hearsay::sources
