#include <gmock/gmock.h>

#include <array>
#include <map>
#include <numeric>
#include <set>

#include "base/format.h"
#include "base/random.h"
#include "split/grouping.h"
#include "split/linkage.h"

namespace hearsay::split {
namespace {

constexpr corpus::Time kDay = 86'400'000;
constexpr int kEvents = 20;

/// Story i is on event i % kEvents, whose label is its parity. It has 3 of its event's 12 words and 9 general ones.
std::vector<StoryClues> stories_on_events(int count) {
  base::Random random(1, base::Purpose::kSynth);
  std::vector<StoryClues> stories(count);
  for (int i = 0; i < count; ++i) {
    const int event = i % kEvents;
    for (int k = 0; k < 12; ++k) {
      stories[i].words.push_back(k < 3 ? base::format("e{}w{}", event, random.below(12))
                                       : base::format("w{}", random.below(3000)));
    }
    stories[i].time = 20 * kDay * event + random.below(kDay);
    stories[i].label = event % 2;
  }
  return stories;
}

/// The share of stories that are in their event's largest cluster, and the number of such clusters.
std::pair<double, size_t> agreement(const InferredEvents& inferred) {
  std::vector<std::map<int64_t, int>> sizes(kEvents);
  for (size_t i = 0; i < inferred.of_story.size(); ++i) ++sizes[i % kEvents][inferred.of_story[i]];
  double together = 0;
  std::set<int64_t> clusters;
  for (const auto& of_event : sizes) {
    const auto largest = std::ranges::max_element(of_event, {}, [](const auto& entry) { return entry.second; });
    together += largest->second;
    clusters.insert(largest->first);
  }
  return {together / static_cast<double>(inferred.of_story.size()), clusters.size()};
}

TEST(InferEvents, FindsEventsWithTimesAndWithout) {
  auto stories = stories_on_events(1200);
  EXPECT_THAT(agreement(infer_events(stories)), testing::Pair(testing::Gt(0.99), kEvents));
  for (const corpus::Time useless : {corpus::kNoTime, kDay}) {
    for (StoryClues& story : stories) story.time = useless;
    EXPECT_THAT(agreement(infer_events(stories)), testing::Pair(testing::Gt(0.9), kEvents));
  }
}

TEST(InferEvents, StoriesJoinNamedEventsWhichStayApart) {
  auto stories = stories_on_events(400);
  for (int i = 0; i < 100; ++i) stories[i].event = i % kEvents;
  stories[100].event = kEvents;
  const InferredEvents inferred = infer_events(stories);
  EXPECT_NE(inferred.of_story[100], inferred.of_story[0]);
  EXPECT_GT(agreement(inferred).first, 0.95);
}

TEST(InferEvents, WithoutTimesWordsThatDifferInTheirEndingsAreAlike) {
  std::vector<StoryClues> stories(6);
  const std::array words{"shooting", "hostage", "crashed", "shooter", "hostages", "crashes"};
  for (size_t i = 0; i < stories.size(); ++i) {
    stories[i].words = {words[i]};
    stories[i].time = corpus::kNoTime;
    stories[i].label = 0;
  }
  EXPECT_THAT(infer_events(stories).of_story, testing::ElementsAre(0, 1, 2, 0, 1, 2));
}

TEST(InferEvents, ABusyWeekOfUnrelatedStoriesIsManyGroups) {
  auto stories = stories_on_events(3000);
  for (size_t i = 0; i < stories.size(); ++i) {
    stories[i].words.erase(stories[i].words.begin(), stories[i].words.begin() + 3);
    stories[i].time = 7 * kDay * i / stories.size();
  }
  EXPECT_GT(infer_events(stories).keywords.size(), 20);
}

TEST(InferEvents, AWholeClassIsNeverOneGroup) {
  auto stories = stories_on_events(200);
  for (StoryClues& story : stories) {
    story.words.insert(story.words.end(), 9, base::format("cue{}", story.label));
    story.time = corpus::kNoTime;
  }
  std::map<int64_t, int> sizes;
  for (const int64_t cluster : infer_events(stories).of_story) ++sizes[cluster];
  EXPECT_THAT(sizes, testing::Each(testing::Pair(testing::_, testing::Le(2 * 67))));
  EXPECT_GT(sizes.size(), 2);
}

TEST(AverageLinkage, MergesByTheMeanSimilarityAndNotByTheNearestPair) {
  // 0 and 1 are alike, and so are 1 and 2, but 2's mean similarity with both is 0.3.
  std::vector<AverageLinkage::Cluster> items{{{{0, 1.0F}}}, {{{0, 0.8F}, {1, 0.6F}}}, {{{1, 1.0F}}}};
  for (const double threshold : {0.31, 0.29}) {
    AverageLinkage linkage(items,
                           {[](const AverageLinkage&, int64_t, int64_t) { return 0.0; }, [](int64_t, int64_t) {}});
    linkage.merge_above(threshold);
    EXPECT_EQ(linkage.root(0), linkage.root(1));
    EXPECT_EQ(linkage.root(2) == linkage.root(0), threshold < 0.3);
  }
}

}  // namespace
}  // namespace hearsay::split
