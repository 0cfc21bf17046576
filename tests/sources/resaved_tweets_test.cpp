#include "sources/imported.h"

namespace hearsay::sources {
namespace {

using ResavedTweets = Imported;

TEST_F(ResavedTweets, PhemesRetweetsMayBeOneArray) {
  write("flood/1/source-tweets/1.json", R"({"id": 1, "text": "x"})");
  write("flood/1/retweets.json", "[\n{\"id\": 2},\n{\"id\": 3}\n]\n");
  import({.format = "pheme"});
  EXPECT_EQ(counts.posts, 3);
}

TEST_F(ResavedTweets, AVerdictInWordsIsNotTakenForUnverified) {
  write("flood/1/source-tweets/1.json", R"({"id": 1, "text": "x"})");
  write("flood/1/annotation.json", R"({"misinformation": 0, "true": "yes"})");
  EXPECT_THAT(importing({.format = "pheme"}), Refuses(R"(annotation.json:1: "true" is "yes", not 0 or 1)"));
}

TEST_F(ResavedTweets, AFollowersIdThatHasLostDigitsIsRefused) {
  write("content/HealthStory/n1.json", R"({"text": "x"})");
  write("user_network/user_followers/7.json", R"({"ids": [8.0, 552783667052167168.0]})");
  EXPECT_THAT(importing({.format = "fakehealth"}), Refuses("has lost digits"));
}

}  // namespace
}  // namespace hearsay::sources
