#include "sources/imported.h"

namespace hearsay::sources {
namespace {

using corpus::Part;

class RumourEval : public Imported {
 protected:
  RumourEval() {
    const std::string thread = "training/twitter-english/flood/1/";
    write(thread + "source-tweet/1.json", R"({"id": 1, "text": "news", "user": {"id": 7}})");
    write(thread + "replies/2.json", R"({"id": 2, "text": "a", "user": {"id": 8}, "in_reply_to_status_id": 1})");
    write(thread + "replies/3.json", R"({"id": 3, "text": "b", "user": {"id": 9}, "in_reply_to_status_id": 99})");
    write(thread + "structure.json", R"({"1": {"2": {"3": []}}})");
    write("training/dev-key.json", R"({"subtaskaenglish": {"2": "deny"}, "subtaskbenglish": {"1": "false"}})");
  }
};

TEST_F(RumourEval, ReadsBothPlatformsWithLabelsAndSplit) {
  const std::string thread = "test/reddit-test-data/ab/";
  write(thread + "source-tweet/ab.json", R"({"kind": "Listing", "data": {"children": [{"kind": "t3", "data":
      {"id": "ab", "title": "Is it so?", "selftext": "", "author": "ann", "created_utc": 1714557600.0}}]}})");
  write(thread + "replies/c1.json", R"({"kind": "t1", "data": {"id": "c1", "body": "No", "author": "bob",
      "parent_id": "t3_ab", "created_utc": 1714557660.0}})");
  write(thread + "replies/c2.json", R"({"kind": "more", "data": {"id": "c2", "children": []}})");
  write(thread + "structure.json", R"({"ab": {"c1": {"c2": []}}})");
  write(thread + "raw.json", "[]");
  const auto key = scratch.write("final-eval-key.json", R"({"subtaskbenglish": {"ab": "unverified"}})");
  import({.format = "rumoureval", .more_inputs = {key}});
  EXPECT_THAT(labels(), ElementsAre("false", "unverified"));
  EXPECT_THAT(of_stories(&corpus::Story::split), ElementsAre(Part::kValidation, Part::kTest));
  EXPECT_THAT(of_stories(&corpus::Story::event), ElementsAre("flood", ""));
  EXPECT_THAT(posts(0), ElementsAre("share 7 - - news", "reply 8 - - a", "reply 9 - 8 b"));
  EXPECT_THAT(posts(1), ElementsAre("share ann 0 - Is it so?", "reply bob 60 - No", "reply - - bob"));
  EXPECT_THAT(report, HasSubstr("raw.json"));
}

TEST_F(RumourEval, PhemesReaderPointsToThisOne) {
  EXPECT_THAT(importing({.format = "pheme"}), Refuses("import it with the format rumoureval"));
}

}  // namespace
}  // namespace hearsay::sources
