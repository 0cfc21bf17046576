#include "split/split.h"

#include <ranges>
#include <set>

#include "base/format.h"
#include "base/random.h"
#include "support/small_corpus.h"
#include "support/support.h"

namespace hearsay::split {
namespace {

using corpus::Story;
using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

constexpr std::array kParts{Part::kTrain, Part::kValidation, Part::kTest};

/// 200 stories in 40 events, the latest first. The labels are a, a, a, b, c in turn; so are the events'.
struct SplitTest : testing::Test {
  SplitTest() {
    for (int row = 0; row < 200; ++row) {
      stories.push_back({.text = base::format("news{0} about{0} topic{0} copy{1}", row % 40, row),
                         .label = std::string(1, "aaabc"[row % 5]),
                         .time = (200 - row) * kMinute,
                         .event = base::format("e{:02}", row % 40),
                         .split = row < 150   ? Part::kTrain
                                  : row < 170 ? Part::kValidation
                                              : Part::kTest});
    }
  }

  std::vector<Split> all() const {
    std::vector<corpus::Thread> threads;
    threads.reserve(stories.size());
    for (const Story& story : stories) threads.push_back({story});
    return make(small_corpus(scratch / "corpus.h5", threads), settings, boundaries);
  }
  Split one() const { return all().at(0); }
  auto splitting() const {
    return [this] { all(); };
  }

  std::vector<size_t> sizes(const Split& split, const std::string& label = "") const {
    std::vector<size_t> counts(3);
    for (size_t i = 0; i < counts.size(); ++i) {
      counts[i] = std::ranges::count_if(split.rows(kParts[i]),
                                        [&](Row row) { return label.empty() || stories[row].label == label; });
    }
    return counts;
  }

  static void expect_whole_events(const Split& split) {
    for (size_t row = 40; row < split.parts.size(); ++row) EXPECT_EQ(split.parts[row], split.parts[row % 40]) << row;
    for (const Part part : kParts) EXPECT_THAT(split.rows(part), testing::Not(IsEmpty()));
  }

  Scratch scratch;
  std::vector<Story> stories;
  Settings settings{.validation = 0.1, .test = 0.15};
  Boundaries boundaries;
};

TEST_F(SplitTest, GivenFollowsTheDataAndFindsValidationIfItHasNone) {
  settings.kind = Kind::kGiven;
  const Split split = one();
  for (size_t row = 0; row < stories.size(); ++row) {
    EXPECT_EQ(split.parts[row], stories[row].split);
    EXPECT_EQ(split.classes[split.labels[row]], stories[row].label);
  }
  for (Story& story : std::span(stories).subspan(150, 20)) story.split = Part::kNone;
  EXPECT_THAT(sizes(one()), ElementsAre(135, 15, 30));
  EXPECT_EQ(one().labels[150], kNoLabel);
}

TEST_F(SplitTest, RandomIsStratifiedAndFollowsItsSeed) {
  settings.kind = Kind::kRandom;
  const Split split = one();
  EXPECT_THAT(sizes(split, "a"), ElementsAre(90, 12, 18));
  EXPECT_THAT(sizes(split, "c"), ElementsAre(30, 4, 6));
  EXPECT_EQ(one().parts, split.parts);
  ++settings.seed;
  EXPECT_NE(one().parts, split.parts);
}

TEST_F(SplitTest, ByDefaultNoEventIsOnTwoSides) {
  std::set<std::vector<Part>> seen;
  for (; settings.seed < 4; ++settings.seed) {
    const Split split = one();
    expect_whole_events(split);
    EXPECT_THAT(sizes(split, "b"), ElementsAre(30, 5, 5));
    seen.insert(split.parts);
  }
  EXPECT_THAT(seen, SizeIs(4));
}

TEST_F(SplitTest, NearDuplicatesStandInForMissingEvents) {
  settings.groups = GroupMethod::kDuplicates;
  for (Story& story : std::span(stories).first(100)) story.event.clear();
  expect_whole_events(one());
  for (Story& story : stories) story.event.clear();
  expect_whole_events(one());
}

TEST_F(SplitTest, ByDefaultFiveFoldsOrOneForEachEvent) {
  settings = {};
  EXPECT_THAT(all(), SizeIs(5));
  for (size_t row = 0; row < stories.size(); ++row) stories[row].event = std::to_string(row % 3);
  const auto folds = all();
  ASSERT_THAT(folds, SizeIs(3));
  for (Row k = 0; k < 3; ++k) EXPECT_EQ(folds[k].rows(Part::kTest)[1], k + 3);
  settings.kind = Kind::kRandom;
  EXPECT_THAT(all(), SizeIs(1));
}

TEST_F(SplitTest, SeedsDifferAndEveryEventIsSometimesHeldOut) {
  base::Random random(7, base::Purpose::kSynth);
  for (const uint32_t events : {3, 5, 12, 30}) {
    // The first event has about two stories in five.
    for (size_t row = 0; row < stories.size(); ++row) {
      const uint32_t event = row < events ? row : random.below(3) == 0 ? 0 : random.below(events);
      stories[row].event = std::to_string(event);
    }
    std::vector<corpus::Thread> threads;
    threads.reserve(stories.size());
    for (const Story& story : stories) threads.push_back({story});
    const corpus::Corpus corpus = small_corpus(scratch / "corpus.h5", threads);
    std::map<std::string, int> times_tested;
    std::set<std::vector<Row>> first_folds;
    constexpr int kSeeds = 80;
    for (int seed = 0; seed < kSeeds; ++seed) {
      std::set<std::string> tested;
      for (const Row row : make(corpus, {.seed = seed, .test = 0.15})[0].rows(Part::kTest))
        tested.insert(stories[row].event);
      for (const std::string& event : tested) ++times_tested[event];
      if (seed < 10) first_folds.insert(make(corpus, {.seed = seed})[0].rows(Part::kTest));
    }
    EXPECT_THAT(times_tested, SizeIs(events));
    EXPECT_THAT(times_tested, Each(testing::Pair(testing::_, testing::Lt(kSeeds * 2 / 3)))) << events;
    if (events > 5) EXPECT_GT(first_folds.size(), 6);
  }
}

TEST_F(SplitTest, TheSameTextStaysTogetherWhateverItsEvents) {
  stories[1].text = "The SAME words! http://t.co/a";
  stories[2].text = "the same words http://t.co/b";
  for (settings.test.reset(); settings.seed < 5; ++settings.seed) {
    for (const Split& fold : all()) {
      EXPECT_EQ(fold.parts[1], fold.parts[2]);
      expect_whole_events(fold);
    }
  }
  // A stock phrase in every event must not make them all one.
  for (Story& story : std::span(stories).first(40)) story.text = "post deleted";
  const auto folds = all();
  EXPECT_THAT(folds, SizeIs(5));
  for (const Split& fold : folds) EXPECT_THAT(std::span(fold.parts).first(40), Each(fold.parts[0]));
}

TEST_F(SplitTest, UsedFoldsStandAndTheOthersShareTheRest) {
  settings = {.folds = 4};
  Listing& used = boundaries.used[1];
  for (size_t row = 0; row < stories.size(); ++row)
    used[base::format("s{}", row)] = row % 40 < 7 ? Part::kTest : Part::kTrain;
  const auto folds = all();
  EXPECT_THAT(sizes(folds[1]), ElementsAre(165, 0, 35));
  std::vector<int> tested(stories.size());
  for (const Split& fold : folds) {
    for (const Row row : fold.rows(Part::kTest)) ++tested[row];
  }
  EXPECT_THAT(tested, Each(1));
}

TEST_F(SplitTest, TimeCutsEveryClassAtOneMoment) {
  settings.kind = Kind::kTime;
  for (Story& story : stories) {
    story.time += story.label == "c" ? 60 * kMinute : 0;
    story.time -= story.time % (7 * kMinute);
  }
  const Split split = one();
  const auto time_of = [&](Row row) { return stories[row].time; };
  for (size_t p = 0; p < 2; ++p) {
    EXPECT_LT(std::ranges::max(split.rows(kParts[p]) | std::views::transform(time_of)),
              std::ranges::min(split.rows(kParts[p + 1]) | std::views::transform(time_of)));
  }
  EXPECT_NEAR(sizes(split)[2], 30, 4);
  for (Story& story : stories) story.time = 0;
  EXPECT_THAT(splitting(), Refuses("too few different times"));
}

TEST_F(SplitTest, TimeByClassRunsFromEarliestToLatestWithinEachClass) {
  settings.kind = Kind::kTimeByClass;
  for (Story& story : stories) story.time += story.label == "c" ? 1000 * kMinute : 0;
  const Split split = one();
  for (size_t row = 0; row < stories.size(); ++row) {
    EXPECT_EQ(split.parts[row], row < 30 ? Part::kTest : row < 50 ? Part::kValidation : Part::kTrain) << row;
  }
  stories[7].time = corpus::kNoTime;
  EXPECT_THAT(splitting(), Refuses("needs every story's time, and \"s7\" has none"));
}

TEST_F(SplitTest, FoldsTestEveryStoryOnce) {
  settings.folds = 4;
  for (const Kind kind : {Kind::kRandom, Kind::kEvent, Kind::kTime}) {
    settings.kind = kind;
    settings.fold.reset();
    const auto folds = all();
    std::vector<int> tested(stories.size());
    for (const Split& fold : folds) {
      for (const Row row : fold.rows(Part::kTest)) ++tested[row];
      EXPECT_THAT(sizes(fold), ElementsAre(testing::_, testing::AllOf(testing::Ge(10), testing::Le(20)), 50));
      if (kind == Kind::kEvent) expect_whole_events(fold);
    }
    EXPECT_THAT(tested, Each(1));
    settings.fold = 2;
    EXPECT_THAT(all(), ElementsAre(testing::Field(&Split::parts, folds.at(2).parts)));
  }
}

TEST_F(SplitTest, LeavesOneEventOut) {
  settings.folds = Settings::kFoldPerEvent;
  const auto folds = all();
  ASSERT_THAT(folds, SizeIs(40));
  for (Row k = 0; k < 40; ++k) {
    EXPECT_THAT(folds[k].rows(Part::kTest), ElementsAre(k, k + 40, k + 80, k + 120, k + 160));
    expect_whole_events(folds[k]);
  }
  stories[3].event.clear();
  EXPECT_THAT(splitting(), Refuses("needs every story's event, and \"s3\" has none"));
}

TEST_F(SplitTest, ADateTestsFromThenOn) {
  boundaries.at = stories[49].time;
  const Split split = one();
  for (size_t row = 0; row < stories.size(); ++row) {
    EXPECT_EQ(split.parts[row], row < 50 ? Part::kTest : row < 65 ? Part::kValidation : Part::kTrain) << row;
  }
  boundaries.at = 0;
  EXPECT_THAT(splitting(), Refuses("every labelled story is after split.at"));
}

TEST_F(SplitTest, AListOverridesTheDataAndMayNameOnlyItsStories) {
  boundaries.listed = {{"s0", Part::kTest}, {"s2", Part::kValidation}, {"s198", Part::kTrain}, {"s199", Part::kTrain}};
  const Split split = one();
  EXPECT_THAT(split.rows(Part::kTrain), ElementsAre(198, 199));
  EXPECT_THAT(split.rows(Part::kTest), ElementsAre(0));
  EXPECT_THAT(split.rows(Part::kNone), SizeIs(196));
  settings.file = "mine.csv";
  boundaries.listed->emplace("stranger", Part::kTest);
  EXPECT_THAT(splitting(), Refuses("mine.csv: story \"stranger\" is not in"));
}

TEST_F(SplitTest, AFinalFitTestsNothing) {
  for (const Kind kind : {Kind::kGiven, Kind::kRandom, Kind::kEvent, Kind::kTime}) {
    settings = {.kind = kind, .validation = 0.1, .test = 0};
    EXPECT_THAT(sizes(one()), ElementsAre(180, 20, 0));
    settings.validation = 0;
    EXPECT_THAT(sizes(one()), ElementsAre(200, 0, 0));
  }
}

TEST_F(SplitTest, MergesLabels) {
  settings.merge = {{"b", "rumour"}, {"c", "rumour"}};
  const Split split = one();
  EXPECT_THAT(split.classes, ElementsAre("a", "rumour"));
  EXPECT_THAT(std::span(split.labels).first(5), ElementsAre(0, 0, 0, 1, 1));
  settings.merge = {{"d", "a"}};
  EXPECT_THAT(splitting(), Refuses("split.merge names \"d\", but the labels are a, b, c"));
}

TEST_F(SplitTest, UnlabelledStoriesAreInNoPart) {
  stories[0].label = stories[199].label = "";
  for (const Kind kind : {Kind::kGiven, Kind::kRandom, Kind::kEvent, Kind::kTime}) {
    settings.kind = kind;
    EXPECT_THAT(one().rows(Part::kNone), ElementsAre(0, 199));
  }
}

TEST_F(SplitTest, AModelSeesNoTestLabelNorAClassThatOnlyTheyHold) {
  settings.kind = Kind::kGiven;
  const Split before = one().blinded();
  for (Story& story : std::span(stories).subspan(170)) story.label = "Aardvark";
  EXPECT_THAT(one().classes, ElementsAre("a", "b", "c", "Aardvark"));
  const Split after = one().blinded();
  EXPECT_EQ(after.classes, before.classes);
  EXPECT_EQ(after.labels, before.labels);
  EXPECT_THAT(std::span(after.labels).subspan(170), Each(kNoLabel));
}

TEST_F(SplitTest, RefusesSettingsThatContradictEachOther) {
  const std::vector<std::pair<Settings, std::string>> cases{
      {{.validation = 0.5, .test = 0.5}, "leave no training"},
      {{.test = 0.2, .fold = 0}, "split.fold needs split.folds"},
      {{.folds = 3, .fold = 3}, "the 3 folds count from 0"},
      {{.kind = Kind::kGiven, .folds = 3}, "split.folds needs split.kind"},
      {{.test = 0, .folds = 3}, "split.test=0 tests nothing"},
      {{.folds = 41}, "too few events for that many folds"}};
  for (const auto& [contradictory, cause] : cases) {
    settings = contradictory;
    EXPECT_THAT(splitting(), Refuses(cause));
  }
}

TEST_F(SplitTest, RefusesDataThatCannotBeSplit) {
  for (Story& story : stories) story.event = "one";
  EXPECT_THAT(splitting(), Refuses("nothing can be held out by event"));
  settings.kind = Kind::kGiven;
  for (Story& story : stories) story.label = "a";
  EXPECT_THAT(splitting(), Refuses("two are needed"));
  for (Story& story : stories) story.split = Part::kNone;
  EXPECT_THAT(splitting(), Refuses("no training stories"));
  for (Story& story : stories) story.label.clear();
  EXPECT_THAT(splitting(), Refuses("no story has a label"));
}

}  // namespace
}  // namespace hearsay::split
