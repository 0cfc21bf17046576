#include "io/markup.h"
#include "sources/imported.h"

namespace hearsay::sources {
namespace {

using Mastodon = Imported;

std::string status(int id, const char* user, const std::string& rest) {
  return base::format(R"({{"id": "{0}", "created_at": "2025-02-01T10:0{0}:00.000Z", "account": {{"id": "{1}",)"
                      R"( "note": "<p>I&#39;m {1}</p>", "locked": true, "followers_count": 12}}, {2}}})",
                      id, user, rest);
}

TEST_F(Mastodon, StatusesContextsAndBoostsGiveThreads) {
  const std::string source = status(1, "a", R"("spoiler_text": "News", "tags": [{"name": "elm"}], "favourites_count": 4,
      "content": "<p>Shut <a href=\"https://x.test\" class=\"hashtag\">#<span>elm</span></a></p>")");
  write("timeline.json", "[" + status(4, "d", R"("content": "", "reblog": )" + source) + "]");
  write("context.json",
        base::format(R"({{"ancestors": [], "descendants": [{}, {}]}})",
                     status(2, "b", R"("in_reply_to_id": "1", "content": "<p>So?</p>")"),
                     status(3, "a", R"("in_reply_to_id": "2", "content": "Yes", "mentions": [{"id": "b"}])")));
  import({.format = "mastodon", .labels = scratch.write("labels.csv", "id,label\n1,fake\n")});
  EXPECT_THAT(posts(0),
              ElementsAre("share a 0 - News\nShut #elm", "reply b 60 - So?", "reply a 120 b Yes", "repost d 180 -"));
  EXPECT_THAT(threads[0].story.tags, ElementsAre("elm"));
  EXPECT_EQ(std::tuple(labels()[0], user("a").description, user("a").is_protected, counts.users, counts.mentions),
            std::tuple("fake", "I'm a", 1, 3, 1));
}

TEST_F(Mastodon, TwoServersCopiesAreOnePostAndTheirAccountsStayApart) {
  write("a.json", R"([{"id": "10", "uri": "s", "content": "x", "account": {"id": "1", "url": "a.test/@u"}},
                      {"id": "11", "uri": "r", "in_reply_to_id": "10", "content": "y", "account": {"id": "2", "url": "w"}}])");
  write("b.json",
        R"([{"id": "21", "uri": "r", "in_reply_to_id": "20", "content": "y", "account": {"id": "9", "url": "w"}},
                      {"id": "22", "uri": "t", "in_reply_to_id": "21", "content": "z", "account": {"id": "1", "url": "b.test/@v"}}])");
  import({.format = "mastodon"});
  EXPECT_THAT(posts(0), ElementsAre("share a.test/@u - - x", "reply w - - y", "reply b.test/@v - w z"));
}

TEST(Html, LosesItsMarkupAndKeepsItsText) {
  EXPECT_EQ(io::html_text("<p>a<br />b &lt;3 &eacute;&#x1F600;</p><p>中 <b>c</b> <i>d</i></p>"), "a\nb <3 é😀\n中 c d");
  EXPECT_EQ(io::html_text("1 < 2 & <a title='>'>x</a><script>y</script><!-- z -->"), "1 < 2 & x");
}

}  // namespace
}  // namespace hearsay::sources
