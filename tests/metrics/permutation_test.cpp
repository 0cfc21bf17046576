#include "metrics/permutation.h"

#include <gmock/gmock.h>

#include <cmath>

namespace hearsay::metrics {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;

/// Each event has ten stories of two classes, of which the model gets so many right.
UnitCounts counts_of(const std::vector<int>& right) {
  Probabilities probabilities{2};
  std::vector<int32_t> labels;
  std::vector<int64_t> events;
  for (size_t event = 0; event < right.size(); ++event) {
    for (int story = 0; story < 10; ++story) {
      const bool says_first = (story % 2 == 0) == (story < right[event]);
      probabilities.values.insert(probabilities.values.end(), {says_first ? 1.0 : 0.0, says_first ? 0.0 : 1.0});
      labels.push_back(story % 2);
      events.push_back(event);
    }
  }
  UnitCounts counts(right.size(), 2);
  counts.add({probabilities, labels}, Units::of(events), std::vector<int64_t>{0, 1});
  return counts;
}

TEST(Permutation, FiveEventsCannotGiveLessThanOneInSixteen) {
  EXPECT_THAT(paired_permutation_test(counts_of({10, 9, 10, 8, 10}), counts_of({2, 4, 1, 5, 3})),
              ElementsAre(0.0625, 0.0625));
  EXPECT_EQ(least_p(5), 0.0625);
}

TEST(Permutation, CountsTheSwapsThatGiveAsLargeADifference) {
  // The gains are 3, 2 and -1, and four of the eight signed sums reach 4.
  EXPECT_EQ(paired_permutation_test(counts_of({8, 7, 4, 5}), counts_of({5, 5, 5, 5}))[0], 0.5);
  EXPECT_THAT(paired_permutation_test(counts_of({8, 7}), counts_of({8, 7})), ElementsAre(1, 1));
}

TEST(Permutation, ManyEventsAreSampled) {
  // Of 40 events 26 gain a story and 14 lose one; the binomial test gives 0.081.
  std::vector<int> right(40, 6);
  std::fill_n(right.begin(), 14, 4);
  EXPECT_NEAR(paired_permutation_test(counts_of(right), counts_of(std::vector(40, 5)))[0], 0.081, 0.02);
}

TEST(Holm, MultipliesByTheTestsThatAreLeft) {
  EXPECT_THAT(holm(std::vector{0.04, 0.01, 0.03, 0.9}),
              ElementsAre(DoubleEq(0.09), DoubleEq(0.04), DoubleEq(0.09), DoubleEq(0.9)));
}

TEST(Scorer, RanksWithinFolds) {
  // Each fold's answer is constant, and the fold with the higher one has fewer stories of the class.
  const Probabilities constant{2, {0.8, 0.2, 0.8, 0.2, 0.8, 0.2, 0.3, 0.7, 0.3, 0.7, 0.3, 0.7}};
  const std::vector<int32_t> labels{0, 1, 1, 0, 0, 1};
  EXPECT_LT(Scorer(constant, labels).all().auc, 0.4);
  EXPECT_EQ(Scorer(constant, labels, std::vector{0, 0, 0, 1, 1, 1}).all().auc, 0.5);
}

}  // namespace
}  // namespace hearsay::metrics
