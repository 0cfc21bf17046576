#include "models/linear/coordinate_descent.h"

#include <cmath>
#include <numeric>
#include <ranges>

#include "base/random.h"
#include "support/support.h"
#include "support/vector_targets.h"

namespace hearsay::models::linear {
namespace {

constexpr uint32_t kColumns = 30;

struct CoordinateDescentTest : testing::TestWithParam<bool> {
  CoordinateDescentTest() {
    base::Random random(0, base::Purpose::kSynth);
    for (Bag& row : rows) {
      for (uint32_t column = random.below(5); column < kColumns; column += 1 + random.below(5))
        row.push_back({column, random.uniform() - 0.5F});
    }
    for (size_t i = 0; i < kMostTogether; ++i) {
      BinaryProblem& problem = problems.emplace_back(std::vector<float>(), weights[i]);
      for (const Bag& row : rows)
        problem.signed_costs.push_back(std::copysign(static_cast<float>(random.below(3)) / 2, row[0].value));
    }
  }

  /// The length of the objective's gradient.
  double slope_of(const BinaryProblem& problem) const {
    std::vector<double> gradient(std::from_range, problem.weights);
    for (const auto [row, cost] : std::views::zip(rows, problem.signed_costs)) {
      double shortfall = 1;
      for (const Term& term : row) shortfall -= std::copysign(1, cost) * term.value * problem.weights[term.key];
      if (GetParam()) shortfall = std::max(shortfall, 0.0);
      for (const Term& term : row) gradient[term.key] -= 2 * cost * shortfall * term.value;
    }
    return std::sqrt(std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0));
  }

  std::vector<Bag> rows = std::vector<Bag>(200);
  std::vector<std::vector<float>> weights = std::vector(kMostTogether, std::vector<float>(kColumns));
  std::vector<BinaryProblem> problems;
};

TEST_P(CoordinateDescentTest, FindsEachOptimumWhateverComesWithIt) {
  const double at_zero = slope_of(problems[0]);
  for_each_vector_target([&] {
    solve_together(rows, problems, GetParam());
    for (const BinaryProblem& problem : problems) EXPECT_LT(slope_of(problem), 0.01 * at_zero);
    const auto together = weights;
    solve_together(rows, std::span(problems).first(1), GetParam());
    solve_together(rows, std::span(problems).subspan(3, 3), GetParam());
    EXPECT_EQ(weights, together);
  });
}

INSTANTIATE_TEST_SUITE_P(Hinge, CoordinateDescentTest, testing::Bool());

}  // namespace
}  // namespace hearsay::models::linear
