#include "metrics/bootstrap.h"

#include <cmath>

#include "base/random.h"
#include "support/support.h"

namespace hearsay::metrics {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

/// A model that is right about each story where `right` says so.
Scorer scorer_of(const std::vector<bool>& right) {
  Probabilities probabilities{.classes = 2};
  for (const bool is_right : right)
    probabilities.values.insert(probabilities.values.end(), {is_right ? 0.8 : 0.2, is_right ? 0.2 : 0.8});
  return {probabilities, std::vector(right.size(), 0)};
}

std::vector<double> accuracies(const std::vector<bool>& right, int64_t stories_an_event) {
  std::vector<int64_t> groups(right.size());
  for (size_t i = 0; i < groups.size(); ++i) groups[i] = i / stories_an_event;
  return figures(resample(scorer_of(right), Units::of(groups)), &Scores::accuracy);
}

TEST(Scorer, CountsAWeightAsThatManyCopies) {
  base::Random random;
  Probabilities once{.classes = 3};
  Probabilities copied{.classes = 3};
  std::vector<int32_t> labels;
  std::vector<int32_t> copied_labels;
  std::vector<int32_t> times;
  for (int story = 0; story < 80; ++story) {
    // Few values, so that many tie.
    const double first = random.below(5) / 8.0;
    const double second = random.below(5) / 8.0;
    once.values.insert(once.values.end(), {first, second, 1 - first - second});
    labels.push_back(random.below(3));
    times.push_back(random.below(4));
    for (int copy = 0; copy < times.back(); ++copy) {
      copied.values.insert(copied.values.end(), once.values.end() - 3, once.values.end());
      copied_labels.push_back(labels.back());
    }
  }
  const Scores weighted = Scorer(once, labels).weighted(times);
  const Scores expected = score(copied, copied_labels);
  for (const auto score : {&Scores::accuracy, &Scores::macro_f1, &Scores::auc, &Scores::average_precision,
                           &Scores::loss, &Scores::brier, &Scores::calibration_error}) {
    EXPECT_NEAR(weighted.*score, expected.*score, 1e-12);
  }
  EXPECT_EQ(weighted.classes[1].precision_at, expected.classes[1].precision_at);
}

TEST(Bootstrap, IsAsWideAsTheNumberOfEventsImplies) {
  // Forty events of ten stories, of which every second event is wholly wrong.
  std::vector<bool> right(400);
  for (size_t i = 0; i < right.size(); ++i) right[i] = i / 10 % 2 == 0;
  for (const int64_t size : {1, 10}) {
    const double half = 1.96 * std::sqrt(0.25 * size / 400);
    EXPECT_THAT(interval(accuracies(right, size)),
                ElementsAre(DoubleNear(0.5 - half, half / 6), DoubleNear(0.5 + half, half / 6)));
  }
  EXPECT_TRUE(std::isnan(interval(accuracies(right, 400))[0]));
}

TEST(Bootstrap, FindsASmallGainThatIsPaired) {
  std::vector<bool> worse(200);
  std::fill_n(worse.begin(), 100, true);
  std::vector<bool> better = worse;
  std::fill_n(better.begin(), 108, true);
  EXPECT_LT(Gain::of(accuracies(better, 1), accuracies(worse, 1)).p, 0.01);
  EXPECT_EQ(Gain::of(accuracies(worse, 1), accuracies(worse, 1)).p, 1);
  // The same eight stories as one event could well be luck.
  EXPECT_GT(Gain::of(accuracies(better, 10), accuracies(worse, 10)).p, 0.3);
}

TEST(Bootstrap, SeldomFindsAGainBetweenEqualModels) {
  base::Random random;
  const auto model = [&] {
    std::vector<bool> right(100);
    for (auto&& story : right) story = random.uniform() < 0.7;
    return accuracies(right, 1);
  };
  int found = 0;
  for (int trial = 0; trial < 200; ++trial) found += Gain::of(model(), model()).p < 0.05 ? 1 : 0;
  EXPECT_THAT(found, testing::AllOf(testing::Ge(2), testing::Le(18)));
}

}  // namespace
}  // namespace hearsay::metrics
