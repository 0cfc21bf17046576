#include "base/format.h"
#include "base/random.h"
#include "split/grouping.h"
#include "support/support.h"

namespace hearsay::split {
namespace {

using testing::ElementsAre;

TEST(NearDuplicates, IgnoreCaseMarksLinksAndMentions) {
  EXPECT_THAT(
      near_duplicate_groups({"Shark swims on flooded motorway", "Pope endorses candidate @a http://example.org/1",
                             "@a @b @c SHARK swims, on flooded motorway!!! http://example.org/1", "今天北京发生地震",
                             "北京今天发生地震了！"}),
      ElementsAre(0, 1, 0, 3, 3));
}

TEST(NearDuplicates, ShareHalfOfTheirWordsAndFormChains) {
  EXPECT_THAT(near_duplicate_groups({"a b c d e f", "e f g h i j", "c d e f g h", "a b c x y z"}),
              ElementsAre(0, 0, 0, 3));
}

TEST(NearDuplicates, ATextWithNoWordsStandsAlone) {
  EXPECT_THAT(near_duplicate_groups({"", "", "?! URL", "?! URL", "“…”", "“…”", "【。】", "【。】"}),
              ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
}

TEST(NearDuplicates, FindsPlantedGroupsAmongManyTexts) {
  constexpr int kGroups = 40;
  base::Random random(0, base::Purpose::kSynth);
  std::vector<std::string> texts;
  std::vector<int64_t> expected;
  for (int i = 0; i < 25 * kGroups; ++i) {
    std::string& text = texts.emplace_back(base::format("the of extra{}", i));
    for (int word = 0; word < 12; ++word) {
      if (i < kGroups || word > 2 || random.below(2) == 0) text += base::format(" g{}w{}", i % kGroups, word);
    }
    expected.push_back(i % kGroups);
  }
  EXPECT_EQ(near_duplicate_groups(texts), expected);
}

}  // namespace
}  // namespace hearsay::split
