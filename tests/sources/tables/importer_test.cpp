#include "base/format.h"
#include "base/text.h"
#include "sources/tables/split_file.h"
#include "sources/tables/tables.h"

namespace hearsay::sources {
namespace {

using corpus::Part;

TEST_F(Tables, ReadsAllFiveTables) {
  write("stories.csv",
        "id,text,label,author,time,event,publisher,tags,rating,split\n"
        "9007199254740993,First,Fake,a,2020-04-25T00:00:00Z,flood,Daily,x|y,2.5,dev\n007,Second,,,,,,,,\n");
  write("posts.tsv",
        "id\tstory\tuser\tkind\ttime\ttext\tparent\tlikes\n"
        "q\t9007199254740993\tc\tReply\t2020-04-25 00:02\tNo\tp\t1,200\n"
        "r\t007\tNULL\tshare\t\t\t\t\n"
        "p\t9007199254740993\tb\tretweet\t2020-04-25 00:01\t\t\t\n");
  write("users.jsonl", R"({"id": "b", "verified": true, "followers": 12, "created": "2010-01-02"})");
  write("follows.csv", "follower,followee\na,b\na,b\nb,d\n");
  write("mentions.csv", "post,user\nq,a\n");
  import({.format = "tables"});

  const corpus::Story& story = threads.at(0).story;
  EXPECT_THAT(std::vector({story.id, story.text, story.label, user_id(story.author), story.event, story.publisher}),
              ElementsAre("9007199254740993", "First", "Fake", "a", "flood", "Daily"));
  EXPECT_THAT(story.tags, ElementsAre("x", "y"));
  EXPECT_EQ(story.rating, 2.5);
  EXPECT_EQ(story.split, Part::kValidation);
  EXPECT_THAT(posts(0), ElementsAre("repost b 60 -", "reply c 120 b No"));
  EXPECT_EQ(threads[0].posts[1].likes, 1200);
  EXPECT_THAT(threads[0].posts[1].mentions, ElementsAre(story.author));
  EXPECT_EQ(threads.at(1).story.id, "007");
  EXPECT_THAT(posts(1), ElementsAre("share - - -"));
  EXPECT_THAT(follows, ElementsAre("b>d", "a>b"));
  EXPECT_EQ(std::tuple(users[0].verified, users[0].followers, users[0].friends, users[0].created),
            std::tuple(1, 12, -1, parse_date("2010-01-02")));
  EXPECT_THAT(report, HasSubstr("users that the users table lacks: 3"));
}

TEST_F(Tables, AsPeopleSaveThem) {
  const std::string clean = stories("id,text,time\n1,\"a, b\nc\",2020-04-03\n2,d,2020-04-25\n");
  for (const char* saved : {
           "\xEF\xBB\xBFid,text,time\r\n1,\"a, b\r\nc\",2020-04-03\r\n2,d,2020-04-25\r\n",
           "id,text,time\r1,\"a, b\nc\",2020-04-03\r2,d,2020-04-25",
           "sep=;\n\"id\";\"text\";\"time\"\n1;\"a, b\nc\";03.04.2020\n2;d;25.04.2020\n",
           "Time\t TEXT \tId\tNotes\n3 Apr 2020\t\"a, b\nc\"\t1\tx\n2020/04/25\td\t2\t\n",
           "\"Stories, as of May,,\n\n,,\nid,text,time\n\n1,\"a, b\nc\",03/04/2020\n,,\n  \n2,d,25/04/2020\n\n",
           "id,text,time\n1,\"a, b\nc\",4/3/2020,\n2,d,4/25/2020,\n",
           "id,text,time\n1.0,\"a, b\nc\",1585872000\nid,text,time\n\"=\"\"2\"\"\",d,1587772800000\n",
           "id, text, time\n1,\"a, b\nc\", 2020-04-03\n2, d, 2020-04-25\n",
       }) {
    EXPECT_EQ(stories(saved), clean) << saved;
  }
  EXPECT_EQ(stories("{\"ID\": 1, \"text\": \"a, b\\nc\", \"time\": 1585872000}\r\n\n"
                    "{\"time\": \"2020-04-25\", \"ID\": \"2\", \"text\": \"d\"}",
                    "Stories.JSONL"),
            clean);
}

TEST_F(Tables, TextStaysText) {
  const std::vector<std::string> texts{
      "=1+1", "@you", "'=x", "'@bob said it'", " NA ", "007", "5.5E+17", "say \"no\";\tok", "a\r\nb"};
  std::string table = "id,text\n";
  for (const std::string& text : texts) {
    table += base::format("'-{}x,\"", &text - texts.data());
    for (const char c : text) table.append(c == '"' ? 2 : 1, c);
    table += "\"\n";
  }
  stories(table);
  EXPECT_EQ(threads.at(0).story.id, "-0x");
  ASSERT_EQ(threads.size(), texts.size());
  for (size_t i = 0; i < texts.size(); ++i) EXPECT_EQ(threads[i].story.text, texts[i]);
}

TEST_F(Tables, QuotesInAnUnquotedTsvAreText) {
  stories("id\ttext\tlabel\n1\t\"Stop\" he said\ta\n2\t\"open\tb\n3\tshut\"\tc\n", "stories.tsv");
  EXPECT_THAT(labels(), ElementsAre("a", "b", "c"));
  EXPECT_EQ(threads[0].story.text, "\"Stop\" he said");
  EXPECT_EQ(threads[1].story.text, "\"open");
}

TEST_F(Tables, AQuotedFieldOfATsvMayHoldTabsAndLines) {
  stories("label\tid\ttext\nx\t1\t\"two\nlines\tand a tab\"\ny\t2\tb\n", "stories.tsv");
  EXPECT_THAT(texts(), ElementsAre("two\nlines\tand a tab", "b"));
}

TEST_F(Tables, AStrayQuoteThatSwallowsRowsIsPointedOut) {
  stories("id,text,label\n1,\"So he said,x\n2,plain,y\n3,the end\",y\n4,\"a, b\nc\",x\n");
  EXPECT_THAT(report, HasSubstr("a stray quote may have swallowed them: 1 (first: " + scratch.folder().string() +
                                "/in/stories.csv:2-4)"));
}

TEST_F(Tables, LongIdsAreExactOrRefused) {
  stories(R"({"id": 552783238415265793, "text": ""})"
          "\n"
          R"({"id": 123456789012345678901234567890, "text": ""})",
          "stories.jsonl");
  EXPECT_EQ(threads.at(0).story.id, "552783238415265793");
  EXPECT_EQ(threads.at(1).story.id, "123456789012345678901234567890");
  for (const char* id : {"5.5E+17", "\"5,5E+17\"", "5e+17", "552783238415265792.0"}) {
    EXPECT_THAT(reading(base::format("id,text\n5e17,a\n{},b\n", id)), Refuses("stories.csv:3: id")) << id;
  }
  EXPECT_THAT(reading(R"({"id": 5.5e17, "text": ""})", "stories.jsonl"), Refuses("has lost digits"));
}

TEST_F(Tables, ErrorsNameTheLineAndTheCause) {
  const std::string start = "Title\r\n\r\nid,text,time\r\n1,\"two\r\nlines\",\r\n\r\n";
  for (const auto& [row, message] : std::vector<std::pair<std::string, std::string>>{
           {"2,a,03/04/2020", "time \"03/04/2020\" is ambiguous: the day or the month"},
           {"2,a,b,", "has 4 fields, but the header on line 3 has 3"},
           {"2,a", "has 2 fields"},
           {"2,a,\"cut sh", "a quoted field is not closed"},
           {"2,\"a\" b,", "a quoted field is not closed"},
           {"2,caf\xE9,", "is not UTF-8"},
           {"1,a,", "story \"1\" differs from an earlier line"},
           {",a,", "id is empty"},
           {"Total,,", "is a row of totals"},
           {"2," + std::string(5 << 20, 'x') + ",", "the row is longer than the limit"}}) {
    EXPECT_THAT(reading(start + row), Refuses("stories.csv:7: " + message));
  }
  EXPECT_THAT(reading("id,text,time\n1,a,25/04/2020\n2,b,04/25/2020\n"),
              Refuses(":3: \"04/25/2020\" has its day and month in another order than line 2"));
  EXPECT_THAT(reading("id,body\n1,a\n"), Refuses(":1: has no column \"text\" among \"id\", \"body\""));
  EXPECT_THAT(reading("id,text,Text\n1,a,b\n"), Refuses(":1: columns 2 and 3 are both \"text\""));
  EXPECT_THAT(reading("id,text" + std::string(5000, ',') + "\n"),
              Refuses(":1: has more than the limit of 4096 columns"));
  EXPECT_THAT(reading("{\"id\": 1, \"text\": \"\"}\n\n{\"id\": 2,", "stories.jsonl"),
              Refuses("stories.jsonl:3: the JSON is cut short"));
  EXPECT_THAT(reading("id,text\n"), Refuses("holds no stories"));
}

TEST_F(Tables, LinesAreCountedAcrossBlocks) {
  std::string table = "id,text\n";
  for (int i = 0; i < 20'000; ++i)
    table += base::format("{},\"{}\n\"\"\"\n{}", i, std::string(i % 70, 'x'), i % 1000 == 0 ? " \n" : "");
  stories(table);
  EXPECT_EQ(threads.at(19'999).story.text, std::string(19'999 % 70, 'x') + "\n\"");
  EXPECT_THAT(reading(table + "7,again\n"), Refuses("stories.csv:40022: story \"7\""));
}

TEST_F(Tables, MapRenamesColumnsAndIsKeptInTheCorpus) {
  for (const auto& [table, name, map] : std::to_array<std::array<const char*, 3>>(
           {{"key,text,Body,author\n1,no,a,u\n", "export.csv", "id=key,stories.text=body"},
            {"id,Body,author\n1,a,u\n", "stories.csv", "body=text"},
            {R"({"id": 1, "text": "a", "by": {"id": "u"}})", "stories.jsonl", "author=by.id"}})) {
    stories(table, name, {.map = {map}});
    const corpus::Story& story = threads.at(0).story;
    EXPECT_THAT((std::array{story.id, story.text, user_id(story.author)}), ElementsAre("1", "a", "u"));
    EXPECT_THAT(corpus::Corpus(scratch / "corpus.h5").column_map(), ElementsAre(map));
  }
  EXPECT_THAT(importing({.format = "tables", .map = {"label=verdict"}}),
              Refuses("--map label=verdict applies to no table"));
}

TEST_F(Tables, PostsOnUnknownStoriesAreRefusedOrSkipped) {
  write("stories.csv", "id,text\n1,a\n");
  write("posts.csv", "id,story,kind\np,1,reply\nq,9921,reply\np,1,reply\n");
  EXPECT_THAT(importing({.format = "tables"}), Refuses("posts.csv:3: story \"9921\" is not in stories.csv"));
  import({.format = "tables", .skip_unknown = true});
  EXPECT_EQ(counts.posts, 1);
  EXPECT_THAT(report, AllOf(HasSubstr("skipped posts on unknown stories: 1"), HasSubstr("skipped repeated posts: 1")));
  write("posts.csv", "id,story,kind\np,1,reply\np,1,repost\n");
  EXPECT_THAT(importing({.format = "tables"}), Refuses("posts.csv:3: post \"p\" differs from an earlier line"));
}

TEST_F(Tables, OneTableOfPostsGivesStories) {
  const std::string rows =
      "id,parent,user,text,time\n3,2.0,c,,1600000120\n2,1.0,b,really?,1600000060\n1,,a,news,1600000000\n4,NaN,d,more,"
      "\n";
  const ImportOptions options{.format = "tables",
                              .input = write("tweets.csv", rows),
                              .labels = scratch.write("labels.csv", "ID;Label\n1;fake\n8;real\n")};
  import(options);
  EXPECT_THAT(labels(), ElementsAre("fake", ""));
  EXPECT_EQ(user_id(threads[0].story.author), "a");
  EXPECT_THAT(posts(0), ElementsAre("share a 0 - news", "reply b 60 - really?", "repost c 120 b"));
  EXPECT_THAT(report, HasSubstr("skipped labels of unknown stories: 1"));

  write("tweets.csv", rows + "6,5,e,x,\n5,99,e,x,\n");
  import(options);
  EXPECT_THAT(report, HasSubstr("skipped replies and reposts whose story is absent: 2"));
  EXPECT_EQ(counts.posts, 4);
  write("tweets.csv", rows + "6,5,e,x,\n5,6,e,x,\n");
  EXPECT_THAT(importing(options), Refuses("tweets.csv:6: the parents of post \"6\" form a loop"));
}

TEST_F(Tables, SpellingsOfALabelAreOneClass) {
  stories("id,text,label\n1,a,True\n2,b,true\n3,c,ve\u0301rifie\u0301\n4,d, v\u00E9rifi\u00E9\n5,e,True\n");
  EXPECT_THAT(labels(), ElementsAre("True", "True", "vérifié", "vérifié", "True"));
  EXPECT_THAT(report, HasSubstr("labels that are spelled like a commoner one, as that class: 1"));
}

TEST_F(Tables, NaIsAnEmptyCellInEveryOptionalColumn) {
  const auto import_with = [&](std::string_view mark) {
    write("posts.csv", base::format("story,kind,user,text,likes\n1,reply,u,{0},{0}\n", mark));
    write("users.csv", base::format("id,name,handle,description\nu,{0},{0},{0}\n", mark));
    return stories(base::format("id,text,label,event,publisher,tags,author\n1,NA,{0},{0},{0},{0},{0}\n", mark));
  };
  const std::string clean = import_with("");
  for (const char* mark : {"NA", "NaN", "NULL", "None", "\\N"}) EXPECT_EQ(import_with(mark), clean) << mark;
  EXPECT_EQ(threads[0].story.text, "NA");
}

TEST_F(Tables, AnEmptyCellOfTheLabelsTableErasesNothing) {
  write("stories.csv", "id,text,label,event,split\n1,a,true,e1,test\n2,b,true,e2,test\n");
  import({.format = "tables", .labels = scratch.write("labels.csv", "id,label,event,split\n1,NA,,\n2,false,e3,dev\n")});
  const auto fields = [&](size_t row) {
    return std::tuple(threads[row].story.label, threads[row].story.event, threads[row].story.split);
  };
  EXPECT_THAT(fields(0), testing::FieldsAre("true", "e1", Part::kTest));
  EXPECT_THAT(fields(1), testing::FieldsAre("false", "e3", Part::kValidation));
}

TEST(SplitFile, ReadsPartsAndRefusesConflicts) {
  const Scratch scratch;
  const auto parts =
      read_split_file(scratch.write("a.txt", "Split;ID\r\nTrain;'-x\r\nval;2\r\nunlabelled;3\r\n;4\r\ntest;5\r\n"));
  EXPECT_EQ(
      parts.parts,
      (std::unordered_map<std::string, Part>{
          {"-x", Part::kTrain}, {"2", Part::kValidation}, {"3", Part::kNone}, {"4", Part::kNone}, {"5", Part::kTest}}));
  EXPECT_THAT([&] { read_split_file(scratch.write("b.csv", "id,split\n1,train\n1,test\n")); },
              Refuses("b.csv:3: story \"1\" has another split"));
  EXPECT_THAT([&] { read_split_file(scratch.write("c.csv", "id,split\n1,tset\n")); },
              Refuses("c.csv:2: split \"tset\" is not train"));
}

}  // namespace
}  // namespace hearsay::sources
