#include "corpus/labels.h"

#include <gmock/gmock.h>

namespace hearsay::corpus {
namespace {

using testing::ElementsAre;

std::vector<std::string> resolved(const std::vector<std::string>& labels) {
  LabelColumn column;
  for (const std::string& label : labels) column.add(label);
  const auto names = column.resolve().labels;
  return {names.begin(), names.end()};
}

TEST(Labels, SpellingsOfOneClassTakeTheCommonest) {
  EXPECT_THAT(resolved({"TRUE", "True", "true\u00a0", " True"}), testing::Each("True"));
  EXPECT_THAT(resolved({"Ложь", "ложь", "ложь"}), testing::Each("ложь"));
  EXPECT_THAT(resolved({"non rumor", "non-rumor", "Nonrumor", "non-rumor", "non – rumor"}), testing::Each("non-rumor"));
  EXPECT_THAT(resolved({"1.0", "1", "-1.00", "-1"}), ElementsAre("1", "1", "-1", "-1"));
}

TEST(Labels, SignsAndDigitsKeepClassesApart) {
  const std::vector<std::string> distinct{"1",   "-1", "+1",   "10", "1.5", "1-2", "12",
                                          "a-1", "a1", "v1.0", "v1", "+",   "-"};
  EXPECT_EQ(resolved(distinct), distinct);
}

TEST(Labels, MarksOfAMissingValueAreNoLabel) {
  EXPECT_THAT(resolved({"NA", "na", "N/A", "NaN", "null", "None", "-", "\\N", " ", "\u00a0"}), testing::Each(""));
  EXPECT_THAT(resolved({"None", "none", "none"}), testing::Each("none"));
}

}  // namespace
}  // namespace hearsay::corpus
