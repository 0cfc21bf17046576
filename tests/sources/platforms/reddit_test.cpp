#include "sources/imported.h"
#include "support/workbooks.h"

namespace hearsay::sources {
namespace {

using Reddit = Imported;

constexpr const char* kSubmissions =
    R"({"id": "a1", "title": "Q&amp;A", "selftext": "More", "author": "ann", "created_utc": 1714557600.0, "score": 7, "subreddit": "news"})"
    "\n"
    R"({"id": "a2", "title": "Gone", "selftext": "[removed]", "author": "[deleted]", "created_utc": 1714557600})";
constexpr const char* kComments =
    R"({"id": "c2", "link_id": "t3_a1", "parent_id": "t1_a2", "body": "[deleted]", "author": "[deleted]", "created_utc": 1714557720})"
    "\n"
    R"({"id": "a2", "link_id": "t3_a1", "parent_id": "t3_a1", "body": "None", "author": "bob", "created_utc": "1714557660", "score": -3})"
    "\n"
    R"({"id": "c3", "link_id": "t3_a1", "parent_id": 362, "body": "b", "author": "cy", "created_utc": 1714557780})"
    "\n"
    R"({"id": "c4", "link_id": "t3_a1", "parent_id": "t1_zz", "body": "c", "author": "cy", "created_utc": 1714557840})"
    "\n"
    R"({"id": "c5", "link_id": "t3_old", "parent_id": "t3_old", "body": "d", "author": "di", "created_utc": 1714557900})";

TEST_F(Reddit, DumpsGiveThreads) {
  write("RS_2024-05.zst", zstd_with_long_window(kSubmissions));
  write("RC_2024-05.zst", zstd_with_long_window(kComments));
  import({.format = "reddit", .labels = scratch.write("labels.csv", "id,label\nt3_a1,fake\na2,real\n")});
  EXPECT_THAT(texts(), ElementsAre("Q&A\nMore", "Gone"));
  EXPECT_THAT(labels(), ElementsAre("fake", "real"));
  EXPECT_THAT(posts(0), ElementsAre("share ann 0 - Q&A\nMore", "reply bob 60 - None", "reply - 120 bob",
                                    "reply cy 180 bob b", "reply cy 240 - c"));
  EXPECT_EQ(std::tuple(counts.users, threads[0].story.publisher, threads[0].posts[1].likes), std::tuple(3, "news", 0));
  EXPECT_THAT(report, AllOf(HasSubstr("whose story is absent: 1"), HasSubstr("as answers to the story: 1")));
}

TEST_F(Reddit, OneFileInAnyOrderGivesTheSame) {
  const std::string dumps = import({.format = "reddit",
                                    .input = write("x_comments", kComments),
                                    .more_inputs = {write("x_submissions", kSubmissions)}});
  EXPECT_EQ(import({.format = "reddit", .input = write("all.jsonl", std::string(kComments) + "\n" + kSubmissions)}),
            dumps);
}

TEST_F(Reddit, TheApisListingsAreReadToo) {
  write("a.json", R"([{"kind": "Listing", "data": {"children": [{"kind": "t3", "data": {"id": "a", "title": "t"}}]}},
      {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": {"id": "b", "parent_id": "t3_a", "author": "u",
      "body": "x", "replies": {"data": {"children": [{"kind": "t1", "data": {"id": "c", "parent_id": "t1_b",
      "body": "y", "replies": ""}}, {"kind": "more", "data": {"id": "d", "parent_id": "t1_b"}}]}}}}]}}])");
  import({.format = "reddit"});
  EXPECT_THAT(posts(0), ElementsAre("share - - - t", "reply u - - x", "reply - - u y"));
}

TEST_F(Reddit, ADownloadThatWasCutShortIsRefused) {
  const std::string packed = zstd_with_long_window(kSubmissions);
  write("RS_2024-05.zst", packed.substr(0, packed.size() - 9));
  EXPECT_THAT(importing({.format = "reddit"}), Refuses("RS_2024-05.zst: cannot unpack it; it is truncated"));
}

}  // namespace
}  // namespace hearsay::sources
