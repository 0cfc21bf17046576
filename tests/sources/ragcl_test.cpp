#include "sources/imported.h"

namespace hearsay::sources {
namespace {

using Ragcl = Imported;

std::string story(int label) {
  return base::format(R"({{"source": {{"content": "消息", "user id": 70, "tweet id": "0", "label": {}, "theme": "社会",
      "time": "21-3-09 23:28"}}, "comment": [
      {{"comment id": 1, "parent": 0, "user id": "82", "content": "No", "time": "21-3-9 23:30", "stance_label": 1}},
      {{"comment id": 0, "parent": -1, "user id": "81", "content": "So?", "time": "21-3-9 23:29"}}]}})",
                      label);
}

TEST_F(Ragcl, ReadsCommentsTimesAndLabels) {
  write("source/a.json", story(0));
  write("source/b.json", story(1));
  write("train/raw/a.json", story(0));
  import({.format = "ragcl"});
  EXPECT_THAT(labels(), ElementsAre("non-rumor", "rumor"));
  EXPECT_THAT(posts(1), ElementsAre("share 70 0 - 消息", "reply 81 60 - So?", "reply 82 120 81 No"));
  EXPECT_EQ(threads[0].story.time, parse_date("2021-03-09T15:28Z"));
  EXPECT_THAT(report, AllOf(HasSubstr("fields named \"stance_label\": 2"), HasSubstr("does not use: 1")));
  import({.format = "ragcl", .labels = scratch.write("labels.csv", "id,label\na,rumor\n")});
  EXPECT_THAT(labels(), ElementsAre("rumor", "rumor"));
}

TEST_F(Ragcl, MoreThanTwoClassesKeepTheirNumbers) {
  for (const int label : {0, 1, 3}) write(base::format("{}.json", label), story(label));
  import({.format = "ragcl"});
  EXPECT_THAT(labels(), ElementsAre("0", "1", "3"));
}

TEST_F(Ragcl, ADamagedStoryIsRefusedOrLeftOutWhole) {
  write("a.json", story(0));
  write("b.json", R"({"source": {"content": "x"}, "comment": [{"content": "y"}]})");
  EXPECT_THAT(importing({.format = "ragcl"}), Refuses("b.json:1: a comment has no \"comment id\""));
  import({.format = "ragcl", .skip_damaged = true});
  EXPECT_THAT(ids(), ElementsAre("a"));
}

}  // namespace
}  // namespace hearsay::sources
