#include <cmath>
#include <set>

#include "base/random.h"
#include "corpus/writer.h"
#include "models/somps/features.h"
#include "models/somps/publishers.h"
#include "models/somps/scaler.h"
#include "support/support.h"
#include "support/vector_targets.h"

namespace hearsay::models::somps {
namespace {

using corpus::Ingredient;
using corpus::Kind;
using testing::ElementsAre;
using List = std::vector<int32_t>;

constexpr corpus::Time kHour = 3'600'000;
constexpr corpus::Time kDay = 24 * kHour;

auto Near(const std::vector<float>& expected) {
  return testing::Pointwise(testing::NanSensitiveFloatNear(1e-5), expected);
}

std::vector<float> logs(std::vector<float> values, size_t first = 0) {
  for (float& value : std::span(values).subspan(first)) value = std::log1p(value);
  return values;
}

TEST(Connectivity, MatchesAWorkedExample) {
  // 1 and 2 follow both, and both follow 2 and 5. 3 follows the first, and the second follows 3, which is not in
  // common. So {1, 2, 5} of {1, 2, 3, 4, 5, 6}.
  const List followers[] = {{1, 2, 3}, {1, 2, 4}};
  const List followees[] = {{2, 5}, {2, 3, 5, 6}};
  const auto matrix = connectivity({{followers[0], followees[0]}, {followers[1], followees[1]}, {}, {}});
  EXPECT_THAT(matrix, Near({1, 0.5, 0, 0, 0.5, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}));
  EXPECT_TRUE(connectivity({}).empty());
}

TEST(Connectivity, IsNormalisedByTheRootsOfBothDegrees) {
  // The degrees are 2.25, 2 and 1.25.
  std::vector<float> out(12);
  normalise(std::vector<float>{1, 1, 0.25, 1, 1, 0, 0.25, 0, 1}, 3, out.data(), 4);
  const float near = 1 / std::sqrt(4.5F);
  const float far = 0.25F / std::sqrt(2.8125F);
  EXPECT_THAT(out, Near({1 / 2.25, near, far, 0, near, 0.5, 0, 0, far, 0, 0.8, 0}));
}

TEST(Connectivity, AgreesWithSetsOnDenseAndSparseListsOnEveryTarget) {
  base::Random random(0, base::Purpose::kSynth);
  std::vector<std::set<int32_t>> sets(12);
  std::vector<List> lists;
  for (auto& set : sets) {
    for (uint32_t left = random.below(3000); left > 0; --left) set.insert(random.below(9000));
    for (int left = 40; left > 0; --left) set.insert(INT32_MAX - 1'000'003 * random.below(100));
    lists.emplace_back(set.begin(), set.end());
  }
  std::vector<Circle> circles;
  std::vector<float> expected;
  for (size_t x = 0; x < sets.size(); x += 2) {
    circles.push_back({lists[x], lists[x + 1]});
    for (size_t y = 0; y < sets.size(); y += 2) {
      std::set<int32_t> all;
      for (const size_t i : {x, x + 1, y, y + 1}) all.insert(sets[i].begin(), sets[i].end());
      const auto common = std::ranges::count_if(all, [&](int32_t user) {
        return (sets[x].contains(user) && sets[y].contains(user)) ||
               (sets[x + 1].contains(user) && sets[y + 1].contains(user));
      });
      expected.push_back(static_cast<float>(common) / static_cast<float>(all.size()));
    }
  }
  for_each_vector_target([&] { EXPECT_THAT(connectivity(circles), Near(expected)); });
}

/// A story of day 100. User 0 has a whole profile, 1 a part of one, and 2 and 3 none.
struct Features : testing::Test {
  Features() {
    corpus::Writer writer(scratch / "corpus.h5");
    writer.add(corpus::User{"0", "handle", "Two words", "three  more words", 0, 0, 1, 0, 1, 0, 10, 20, 30, 40, 500, 9});
    writer.add(corpus::User{.id = "1", .created = 100 * kDay, .verified = 0, .followers = 0, .statuses = 7});
    writer.add(corpus::User{.id = "2"});
    writer.add(corpus::User{.id = "3"});
    writer.follow(3, 1);
    const corpus::Time start = 100 * kDay;
    writer.add(corpus::Thread{
        .story = {.id = "story", .time = start - kDay},
        .posts = {{.user = 0, .time = start, .text = "#Tea cures #flu, #tea!", .likes = 3, .mentions = {1, 2}},
                  {.user = 2, .kind = Kind::kRepost, .time = start + 2 * kHour, .text = "http://x.y/#no a#b # &#39;"},
                  {.user = 1, .kind = Kind::kReply, .time = start + 6 * kHour, .text = "no", .mentions = {2}},
                  {.user = 0, .time = start + 12 * kHour, .text = " ", .likes = 4},
                  {.user = 3, .time = start + 36 * kHour},
                  {.user = corpus::kNoRow},
                  {.user = 1, .kind = Kind::kRepost}}});
    writer.finish();
    corpus.emplace(scratch / "corpus.h5");
    people.emplace(*corpus);
  }

  corpus::Thread thread(std::optional<base::Duration> cutoff = {}) const {
    return corpus->until(cutoff, corpus::Start::kFirstShare).threads(0, 1, corpus::Detail::kAll)[0];
  }

  static auto of(const Crowd& crowd, size_t slot) {
    return std::vector(&crowd.activity[slot * kActivities], &crowd.activity[slot * kActivities] + kActivities);
  }

  Scratch scratch;
  std::optional<corpus::Corpus> corpus;
  std::optional<corpus::People> people;
};

TEST_F(Features, SharersActivityMatchesAWorkedExample) {
  EXPECT_THAT(crowd_of(thread(), kShares, {}, *people).users, ElementsAre(0, 3));
  const Config config{.kinds = {{{Kind::kShare, Kind::kReply}, {Kind::kRepost}}}, .slots = {2, 2}};
  const Crowd crowd = crowd_of(thread(), kShares, config, *people);
  ASSERT_THAT(crowd.users, ElementsAre(0, 1));
  // 500 posts in 100 days; an account of six hours counts as one of a day.
  EXPECT_THAT(of(crowd, 0), Near(logs({0, 1, 0, 1, 0, 3, 2, 10, 20, 30, 40, 9, 5, 100, 2}, 5)));
  EXPECT_THAT(of(crowd, 1), Near(logs({NAN, 0, NAN, NAN, NAN, 0, NAN, 0, NAN, NAN, NAN, NAN, 7, 0.25, 1}, 5)));
  EXPECT_THAT(texts_of(thread(), kShares, config), testing::SizeIs(2));
}

TEST_F(Features, RepostersHaveTheHoursSinceTheFirstShare) {
  const Crowd crowd = crowd_of(thread(), kReposts, {}, *people);
  ASSERT_THAT(crowd.users, ElementsAre(2, 1));
  std::vector<float> stranger(kActivities, NAN);
  stranger[kEngagement] = 2;
  EXPECT_THAT(of(crowd, 0), Near(logs(stranger)));
  EXPECT_THAT(of(crowd, 1), Near(logs({NAN, 0, NAN, NAN, NAN, 0, NAN, 0, NAN, NAN, NAN, NAN, NAN, NAN, NAN}, 5)));
}

TEST_F(Features, CountsMatchAWorkedExampleAndHonourTheCutoff) {
  EXPECT_THAT(counts_of(thread()), Near(logs({4, 2, 1, 2, 7, 2, 1.5})));
  EXPECT_THAT(counts_of(thread(std::chrono::hours(8))), Near(logs({1, 1, 1, 2, NAN, 2, 0.25})));
  EXPECT_THAT(counts_of({}), Near({0, 0, 0, 0, NAN, 0, NAN}));
  EXPECT_THAT(of(crowd_of(thread(std::chrono::hours(8)), kShares, {}, *people), 0).back(), std::log1p(1.0F));
}

TEST_F(Features, PeopleKnowWhatAThreadLacks) {
  EXPECT_THAT(people->followers(1), ElementsAre(3));
  EXPECT_THAT(people->followees(3), ElementsAre(1));
  const auto has = [&](const corpus::Thread& one) {
    std::vector<bool> found;
    found.reserve(5);
    for (int i = 0; i < 5; ++i) found.push_back(people->has(one, static_cast<Ingredient>(i)));
    return found;
  };
  EXPECT_THAT(has(thread()), ElementsAre(true, true, true, true, true));
  EXPECT_THAT(has(thread(std::chrono::hours(1))), ElementsAre(true, false, false, true, false));
  EXPECT_THAT(has({.posts = {{.user = 3, .kind = Kind::kReply}}}), ElementsAre(false, false, true, false, true));
}

TEST(Scaler, StandardisesCountsCentresFlagsAndMarksWhatIsMissing) {
  Scaler scaler(4, 1);
  scaler.observe(std::vector<float>{0, 1, 7, NAN, 1, 5, 7, NAN, NAN, NAN, 7, NAN});
  std::vector<float> out(16, 9);
  scaler.apply(std::vector<float>{1, 0, 8, 2, NAN, NAN, NAN, NAN}, out.data());
  EXPECT_THAT(out, Near({0.5, -1.5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0}));
}

/// A story whose id puts it in that fold.
corpus::Story story_in(uint64_t fold, const std::string& publisher, float rating = NAN) {
  std::string id = "s";
  while (base::hash(id) % 5 != fold) id += "s";
  return {.id = id, .publisher = publisher, .rating = rating};
}

TEST(Publishers, AverageRatingsAreShrunkAndLeaveOutAStorysFold) {
  const std::vector training{story_in(0, "a", 5), story_in(0, "a", 4), story_in(1, "a", 3),
                             story_in(2, "b", 0), story_in(3, "", 3),  story_in(3, "a")};
  const Publishers publishers(training, List(6), 2);
  // The mean of all is 3, and without fold 0 it is 2.
  EXPECT_THAT(publishers.standing(story_in(0, "a", 0), false, 2), Near({(12 + 2 * 3) / 5.0}));
  EXPECT_THAT(publishers.standing(training[0], true, 2), Near({(3 + 2 * 2) / 3.0}));
  EXPECT_THAT(publishers.standing(training[3], false, 0), Near({0}));
  EXPECT_THAT(publishers.standing(training[3], true, 2), Near({NAN}));
  EXPECT_THAT(publishers.standing(training[4], false, 2), Near({NAN}));
  EXPECT_THAT(publishers.standing(story_in(0, "unseen"), false, 2), Near({NAN}));
}

TEST(Publishers, LabelSharesStandInForRatings) {
  const std::vector training{story_in(0, "a"), story_in(1, "a"), story_in(2, "b"), story_in(3, "b", 5)};
  const Publishers publishers(training, List{0, 0, 1, 2}, 3);
  EXPECT_THAT(publishers.standing(training[0], false, 2), Near({0.75, 0.125, 0.125}));
  EXPECT_THAT(publishers.standing(training[0], true, 3), Near({0.5, 0.25, 0.25}));
}

TEST(Publishers, OnlyTheCommonestNamesGetAnInput) {
  const text::WordCounts stories{{"", 9}, {"rare", 1}, {"c", 2}, {"b", 2}, {"top", 3}};
  EXPECT_THAT(commonest(stories, 2, 9).words(), ElementsAre("top", "b", "c"));
  EXPECT_THAT(commonest(stories, 1, 2).words(), ElementsAre("top", "b"));
}

}  // namespace
}  // namespace hearsay::models::somps
