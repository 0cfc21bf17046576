#include "sources/tables/tables.h"

namespace hearsay::sources {
namespace {

using corpus::Part;
using SeveralTables = Tables;

TEST_F(SeveralTables, APathGivesItsRowsConstants) {
  const std::string fake = write("Fake.csv", "title,text\nt,a\nt,b\n");
  const std::string real = write("True.csv", "title,text\nt,c\n");
  import({.format = "tables", .input = fake + ":label=fake,split=dev", .more_inputs = {real + ":Label=real, mostly"}});
  EXPECT_THAT(labels(), ElementsAre("fake", "fake", "real, mostly"));
  EXPECT_THAT(ids(), ElementsAre("Fake:row-1", "Fake:row-2", "True:row-1"));
  EXPECT_THAT(of_stories(&corpus::Story::split), ElementsAre(Part::kValidation, Part::kValidation, Part::kNone));
  EXPECT_THAT(report, HasSubstr("ids made from their rows: 3"));
  EXPECT_THAT(importing({.format = "tables", .input = fake + ":lable=fake"}), Refuses("a constant \"lable\""));
  EXPECT_THAT(importing({.format = "weibo", .input = fake + ":label=fake"}), Refuses("label= does not apply"));
}

TEST_F(SeveralTables, IdsThatRestartDoNotClashAndNamesGiveTheSplit) {
  write("Covid_Train.csv", "id,text\n1,a\n2,b\n");
  write("Covid_Val.csv", "id,text\n1,c\n");
  write("test.tsv", "id\ttext\n1\td\n");
  import({.format = "tables"});
  EXPECT_THAT(ids(), ElementsAre("Covid_Train:1", "Covid_Train:2", "Covid_Val:1", "test:1"));
  EXPECT_THAT(of_stories(&corpus::Story::split),
              ElementsAre(Part::kTrain, Part::kTrain, Part::kValidation, Part::kTest));
}

TEST_F(SeveralTables, AStoryInTwoClassesFilesIsNotRelabelled) {
  const std::string fake = write("a.csv", "id,text\n1,same\n");
  const std::string real = write("b.csv", "id,text\n1,same\n");
  import({.format = "tables", .input = fake + ":label=fake", .more_inputs = {real + ":label=real"}});
  EXPECT_THAT(labels(), ElementsAre("fake", "real"));
}

TEST_F(SeveralTables, APostThatWasFetchedAgainTakesItsLatestRow) {
  const std::string header = "id,parent,user,time,text,likes,label,followers\n";
  write("day2.csv", header + "1,,a,2020-04-25 10:00,news,5,fake,10\n2,1,b,2020-04-25 10:01,tyop,0,,\n");
  write("day10.csv", header + "3,2,c,2020-04-25 10:02,yes,0,,\n1,,a,2020-04-25 10:00,news,9,,12\n" +
                         "2,1,b,2020-04-25 10:01,typo,0,,\n");
  import({.format = "tables"});
  EXPECT_THAT(posts(0), ElementsAre("share a 0 - news", "reply b 60 - typo", "reply c 120 b yes"));
  EXPECT_EQ(std::tuple(threads[0].posts[0].likes, labels()[0], user("a").followers), std::tuple(9, "fake", 12));
  EXPECT_THAT(report, HasSubstr("earlier rows of posts that were fetched again: 2"));
}

TEST_F(SeveralTables, RepliesStayWithTheirOwnFilesStories) {
  for (const std::string set : {"a", "b"}) {
    write(set + "/stories.csv", "id,text\n1," + set + "\n");
    write(set + "/posts.csv", "id,story,text\n1,1,on " + set + "\n");
    write("threads-" + set + "/x.csv", base::format("id,parent,text\n1,,{0}\n2,1,on {0}\n", set));
  }
  import({.format = "tables", .input = scratch / "in/a", .more_inputs = {scratch / "in/b"}});
  EXPECT_THAT(ids(), ElementsAre("a/stories:1", "b/stories:1"));
  EXPECT_THAT(posts(1), ElementsAre("reply - - - on b"));
  import({.format = "tables", .input = scratch / "in/threads-a", .more_inputs = {scratch / "in/threads-b"}});
  EXPECT_THAT(posts(1), ElementsAre("share - - - b", "reply - - - on b"));
}

TEST_F(SeveralTables, EveryFileIsReadOrAccountedFor) {
  const std::string claims = write("stories.csv", ",id,text\n0,1,a\n");
  const std::string comments = write("comments.csv", "story,text\n1,b\n");
  write("README.md", "x");
  import({.format = "tables"});
  for (const char* line : {"files that are not tables: 1", "follows or mentions table: 1", "have no name: 1"}) {
    EXPECT_THAT(report, HasSubstr(line));
  }
  EXPECT_THAT(importing({.format = "tables", .input = claims, .more_inputs = {comments}}),
              Refuses("comments.csv:table=posts"));
  import({.format = "tables", .input = claims, .more_inputs = {comments + ":table=posts"}});
  EXPECT_THAT(posts(0), ElementsAre("reply - - - b"));
}

}  // namespace
}  // namespace hearsay::sources
