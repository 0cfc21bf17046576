#include "sources/tables/tables.h"
#include "support/workbooks.h"

namespace hearsay::sources {
namespace {

using namespace std::string_literals;
using Exports = Tables;

TEST_F(Exports, JsonMayBeAnArrayOrIndented) {
  const std::string clean = stories("id,text\n1,\"a]\"\"\"\n2,b\n");
  for (const char* json :
       {R"([{"id":1,"text":"a]\""},{"id":2,"text":"b"}])",
        "\xEF\xBB\xBF[\r\n {\"id\": 1,\r\n \"text\": \"a]\\\"\"},\r\n {\"id\": 2, \"text\": \"b\"}\r\n]",
        "{\n \"id\": 1,\n \"text\": \"a]\\\"\"\n}\n{\n \"id\": 2,\n \"text\": \"b\"\n}\n"}) {
    EXPECT_EQ(stories(json, "a.json"), clean) << json;
  }
  EXPECT_THAT(reading("[\n{\"id\": 1,\n\"text\": \"a\"},\n{\"id\": 5e17, \"text\": \"b\"}]", "a.json"),
              Refuses("a.json:4: id"));
  const std::string longer_than_a_block(300'000, 'x');
  stories(R"([{"text": "a\\"}, {"text": "}\\\""}, {"text": ")" + longer_than_a_block + "\"}]", "a.json");
  EXPECT_TRUE(texts() == std::vector<std::string>({"a\\", "}\\\"", longer_than_a_block}));
  EXPECT_THAT(reading(R"([{"text": ")" + std::string(5 << 20, 'x'), "a.json"),
              Refuses("longer than the limit of 4 MiB"));
  EXPECT_THAT(reading(R"([{"id": 1, "text": "a"},)", "a.json"), Refuses("cut short"));
}

TEST_F(Exports, OtherEncodingsAreNamedAndNeverGuessed) {
  EXPECT_THAT(reading("id,text\n1,caf\xE9\n"), Refuses("--encoding NAME"));
  stories("id,text\n1,caf\xE9 \x80\n", "a.csv", {.encoding = "cp1252"});
  EXPECT_THAT(texts(), ElementsAre("café €"));
  std::string wide = "\xFF\xFE";
  for (const char16_t unit : u"{\"text\": \"中😀\"}\r\n"s) wide += little_endian(unit);
  stories(wide, "a.jsonl", {.encoding = "utf-16"});
  EXPECT_THAT(texts(), ElementsAre("中😀"));
  EXPECT_THAT(reading("id,text\n1,\xD6\xD0\n2,\xD6\n", "a.csv", {.encoding = "gb18030"}),
              Refuses("a.csv:3: is not text in the encoding gb18030"));
  EXPECT_THAT(reading("", "a.csv", {.encoding = "klingon"}), Refuses("unknown encoding"));
}

TEST_F(Exports, ZstdMayHaveALongWindow) {
  const std::string packed = zstd_with_long_window("id,text\n1,a\n");
  stories(packed, "a.csv.zst");
  EXPECT_THAT(texts(), ElementsAre("a"));
  EXPECT_THAT(reading(packed.substr(0, packed.size() - 4), "a.csv.zst"), Refuses("truncated"));
}

TEST_F(Exports, ColumnsNamesATableWithNoHeader) {
  const std::string rows = "0.json\ttrue\ta, b, c\ttowns\n1.json\tfalse\t\"Stop\" he said\ttowns\n";
  EXPECT_THAT(reading(rows, "a.tsv"), Refuses("--columns id,label,text"));
  stories("Claims of May\t\t\t\n" + rows, "a.txt", {.columns = "id,label,text"});
  EXPECT_THAT(texts(), ElementsAre("a, b, c", "\"Stop\" he said"));
  EXPECT_THAT(labels(), ElementsAre("true", "false"));
  EXPECT_THAT(report, HasSubstr("column 4 of"));
  stories("a; b\nc\n", "a.csv", {.columns = "text"});
  EXPECT_THAT(texts(), ElementsAre("a; b", "c"));
}

TEST_F(Exports, PostsThatAnswerNothingAreStoriesUnderAnyName) {
  EXPECT_EQ(stories("id,text\n1,a\n", "posts.csv"), stories("id,text\n1,a\n", "other.csv"));
  EXPECT_THAT(reading("id,text,story\n1,a,9\n", "posts.csv"), Refuses("has no column \"parent\""));
}

TEST_F(Exports, AReplyWithNoParentJoinsItsStoryOrIsCounted) {
  stories("id,parent,story,user,text\n1,,k,a,news\n2,99,k,b,x\n3,98,1,c,y\n4,97,,d,lost\n5,4,,e,lost too\n", "a.csv");
  EXPECT_THAT(posts(0), ElementsAre("share a - - news", "reply b - - x", "reply c - - y"));
  EXPECT_EQ(counts.users, 3);
  EXPECT_THAT(report, AllOf(HasSubstr("whose story is absent: 2"), HasSubstr("as answers to the story: 2")));
}

TEST_F(Exports, AParentWithItsDigitsInGroupsIsFound) {
  stories("id;parent;text\n1234567;;a\n2;1.234.567;b\n3;1 234 567;c\n", "a.csv");
  EXPECT_THAT(posts(0), ElementsAre("share - - - a", "reply - - - b", "reply - - - c"));
}

TEST_F(Exports, RedditsPrefixesAndDeletedUsersAreUnderstood) {
  write("stories.csv", "id,text,author\nab1,a,[deleted]\n");
  write("posts.csv", "id,story,parent,user,text\nc1,t3_ab1,t3_ab1,u,b\nc2,t3_ab1,t1_c1,[deleted],c\n");
  import({.format = "tables"});
  EXPECT_THAT(posts(0), ElementsAre("reply u - - b", "reply - - u c"));
  EXPECT_EQ(counts.users, 1);
  EXPECT_THAT(report, Not(HasSubstr("absent")));
  stories("id,parent,user,text\nab1,,a,a\nc1,t3_ab1,u,b\nc2,t1_c1,v,c\n", "a.csv");
  EXPECT_THAT(posts(0), ElementsAre("share a - - a", "reply u - - b", "reply v - u c"));
}

TEST_F(Exports, ProfileColumnsMayStandBesidePosts) {
  write("stories.csv", "id,text,author,description\n1,a,w,of the article\n");
  write("posts.csv", "story,user,text,followers,verified,created\n1,u,b,12,yes,2010-01-02\n1,v,,,,\n");
  import({.format = "tables"});
  EXPECT_THAT(posts(0), ElementsAre("reply u - - b", "repost v - -"));
  EXPECT_EQ(std::tuple(user("u").followers, user("u").verified, user("u").created),
            std::tuple(12, 1, parse_date("2010-01-02")));
  EXPECT_EQ(user("w").description, "");
  EXPECT_THAT(report, HasSubstr("columns of stories.csv: 1 (first: \"description\")"));
}

TEST_F(Exports, SkipDamagedLeavesOutBadRows) {
  const std::string rows = "id,text,time\n1,a,\n1.7E+18,b,\n3,c\n4,\"d\" e,\n5,caf\xE9,\n6,f,soon\n1,other,\n8,g,\n";
  EXPECT_THAT(reading(rows), Refuses("--skip-damaged leaves such rows out"));
  stories(rows, "a.csv", {.skip_damaged = true});
  EXPECT_THAT(texts(), ElementsAre("a", "g"));
  EXPECT_THAT(report, HasSubstr("skipped damaged rows: 6"));
  stories("{\"text\": \"cut\n{\"text\": \"b\"}\n", "a.jsonl", {.skip_damaged = true});
  EXPECT_THAT(texts(), ElementsAre("b"));
  EXPECT_THAT(reading("text,time\na,03/04/2020\nb,2020-01-01\n", "a.csv", {.skip_damaged = true}),
              Refuses("ambiguous"));
}

TEST_F(Exports, DatesTakeTheOnlyOrderThatFitsEveryRow) {
  const std::string rows = "text,time\na,13-7-14 23:28\nb,21-3-09 08:01\n";
  EXPECT_THAT(reading(rows), Refuses("stories.csv:2: time \"13-7-14 23:28\" is ambiguous"));
  stories(rows, "a.csv", {.dates = "ymd"});
  EXPECT_EQ(threads.at(1).story.time, parse_date("2021-03-09 08:01"));
  stories(rows + "c,13-8-1\n");
  EXPECT_EQ(threads.at(1).story.time, parse_date("2021-03-09 08:01"));
  EXPECT_THAT(report, HasSubstr("as year, month and day"));
}

TEST_F(Exports, NestedFieldsAreReadOrTheAdviceWorks) {
  const std::string toot = R"({"id": 1, "text": "<p>a <span>b</span></p>", "author": {"acct": "n", "id": 7},)"
                           R"( "tags": [{"name": "elm", "url": "u"}], "refs": [{"id": 5}]})";
  EXPECT_THAT(reading(toot, "a.jsonl"), Refuses("as in --map author=author.id"));
  stories(toot, "a.jsonl", {.map = {"author=author.id"}});
  EXPECT_THAT(threads.at(0).story.tags, ElementsAre("elm"));
  EXPECT_THAT(texts(), ElementsAre("a b"));
  stories(toot, "a.jsonl", {.map = {"author=author.id,tags=tags.url"}});
  EXPECT_THAT(threads.at(0).story.tags, ElementsAre("u"));
  EXPECT_THAT(reading(toot, "a.jsonl", {.map = {"author=author.id,parent=refs.id"}}),
              Refuses("--map parent=refs.id holds a list"));
}

TEST_F(Exports, AFailedMapNamesItsPairAndBothSidesColumns) {
  EXPECT_THAT(
      reading("id,text,by,reply_to\n1,a,u,\n", "a.csv", {.map = {"user=by,parent=replyto"}}),
      AllOf(Refuses(R"(--map parent=replyto applies to no table: none has "replyto" (did you mean "reply_to"?))"),
            Refuses(R"(has "id", "text", "by", "reply_to"; as a stories table, it may have text, id, label)"),
            Not(Refuses("user=by"))));
  EXPECT_THAT(reading("id,body\n1,a\n", "a.csv", {.map = {"text=bdy"}}), Refuses("--map text=bdy fails"));
  EXPECT_THAT(reading(R"({"data": [], "meta": {}})", "a.jsonl"), Refuses("looks like the format x"));
}

}  // namespace
}  // namespace hearsay::sources
