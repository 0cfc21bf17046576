#include "corpus/corpus.h"

#include <set>

#include "base/format.h"
#include "base/random.h"
#include "corpus/writer.h"
#include "support/support.h"

namespace hearsay::corpus {
namespace {

using testing::ElementsAre;

/// Enough rows for several blocks. Each story's posts are given latest first.
void write_stories(const base::Path& path, Row count) {
  Writer writer(path);
  for (Row i = 0; i < count; ++i) {
    writer.add(Thread{
        {.id = base::format("s{}", i), .author = i, .time = 1000, .tags = {"a", std::to_string(i)}},
        {{.id = "untimed"},
         {.id = "late", .user = i, .time = 9000, .text = base::format("text {}", i), .parent = 2, .mentions = {0, i}},
         {.id = "early", .kind = Kind::kReply, .time = 2000, .likes = 7}}});
    writer.add(User{.id = base::format("u{}", i), .verified = 1, .followers = i});
    if (i > 0) writer.follow(i, i / 2);
  }
  writer.finish();
}

TEST(Corpus, ReadsBackAnyRange) {
  const Scratch scratch;
  write_stories(scratch / "c.h5", 20'000);
  const Corpus corpus(scratch / "c.h5");
  const Thread thread = corpus.threads(19'998, 20'000, Detail::kAll).at(1);
  EXPECT_THAT(thread.story.tags, ElementsAre("a", "19999"));
  ASSERT_EQ(thread.posts.size(), 3U);
  EXPECT_EQ(std::tuple(thread.posts[0].id, thread.posts[0].kind, thread.posts[0].likes),
            std::tuple("early", Kind::kReply, 7));
  EXPECT_EQ(std::tuple(thread.posts[1].text, thread.posts[1].parent), std::tuple("text 19999", 0));
  EXPECT_THAT(thread.posts[1].mentions, ElementsAre(0, 19'999));
  EXPECT_EQ(thread.posts[2].time, kNoTime);
  const User user = corpus.users(17'000, 17'001).at(0);
  EXPECT_EQ(std::tuple(user.id, user.verified, user.followers, user.friends),
            std::tuple("u17000", 1, 17'000, kUnknown));
  EXPECT_THAT(corpus.followees(19'999, 20'000).users, ElementsAre(9'999));
  EXPECT_THAT(corpus.followers(9'999, 20'000).users, ElementsAre(19'998, 19'999));
}

TEST(Corpus, CutoffKeepsOnlyWhatWasKnown) {
  const Scratch scratch;
  write_stories(scratch / "c.h5", 1);
  const auto posts = Corpus(scratch / "c.h5").until(base::Duration(1000)).threads(0, 1, Detail::kAll).at(0).posts;
  ASSERT_EQ(posts.size(), 1U);
  EXPECT_EQ(std::tuple(posts[0].id, posts[0].likes), std::tuple("early", kUnknown));
}

TEST(Corpus, DamageIsRefused) {
  const Scratch scratch;
  write_stories(scratch / "c.h5", 3);
  std::string bytes = base::read_file(scratch / "c.h5");
  EXPECT_THAT([&] { Corpus(scratch.write("cut.h5", bytes.substr(0, bytes.size() / 2))); }, Refuses("truncated"));
  bytes.at(bytes.find("text 1")) = 'n';
  EXPECT_THAT([&] { Corpus(scratch.write("flipped.h5", bytes)).threads(0, 3, Detail::kAll); }, Refuses("posts/text"));
}

TEST(PairSorter, MergesRunsIntoDistinctPairs) {
  PairSorter sorter(9'000);
  std::set<std::pair<int32_t, int32_t>> expected;
  base::Random random(0, base::Purpose::kSynth);
  for (int i = 0; i < 30'000; ++i) {
    const auto pair = *expected.emplace(random.below(200), INT32_MAX - random.below(200)).first;
    sorter.add(pair.first, pair.second);
  }
  std::vector<std::pair<int32_t, int32_t>> sorted;
  sorter.drain([&](int32_t first, int32_t second) { sorted.emplace_back(first, second); });
  EXPECT_TRUE(std::ranges::equal(sorted, expected));
}

}  // namespace
}  // namespace hearsay::corpus
