#include "models/linear/coordinate_descent.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/random.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/linear/coordinate_descent.cpp"
#include <hwy/foreach_target.h>
// This follows foreach_target.h, which includes this file again for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hearsay::models::linear::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kMaxPasses = 200;
/// A problem is solved when the root mean square of its rows' slopes is below this. Unlike the steepest slope, that
/// does not grow with the number of rows.
constexpr double kTolerance = 0.002;
/// Most rows lie beyond the margin and stay there, so those are visited only once in this many passes.
constexpr int kPassesToRecheck = 4;

template <size_t kMostLanes>
class Solver {
 public:
  using Floats = hn::CappedTag<float, kMostLanes>;
  static constexpr size_t kLanes = hn::MaxLanes(Floats());

  Solver(std::span<const Bag> rows, std::span<const BinaryProblem> problems, bool hinge)
      : rows_(rows), problems_(problems), hinge_(hinge) {
    std::fill_n(weights_.get(), columns_ * kLanes, 0);
    for (size_t i = 0; i < rows.size(); ++i) {
      for (const Term& term : rows[i]) examples_[i].squares += term.value * term.value;
      for (size_t lane = 0; lane < problems.size(); ++lane)
        examples_[i].signed_costs[lane] = problems[lane].signed_costs[i];
    }
  }

  void run() {
    std::vector<uint32_t> order(rows_.size());
    std::ranges::iota(order, 0);
    std::vector<uint32_t> visited;
    base::Random random(0, base::Purpose::kBatchOrder);
    uint32_t unsolved = (1U << problems_.size()) - 1;
    for (int pass = 0; pass < kMaxPasses && unsolved != 0; ++pass) {
      const bool is_whole = !hinge_ || pass % kPassesToRecheck == 0;
      const auto lanes_of = [&](uint32_t row) { return is_whole ? unsolved : unsolved & examples_[row].within_margin; };
      random.shuffle(order);
      visited.clear();
      std::ranges::copy_if(order, std::back_inserter(visited), lanes_of);
      residuals_ = {};
      for (size_t i = 0; i < visited.size(); ++i)
        visit(visited[i], lanes_of(visited[i]), rows_[visited[std::min(i + 1, visited.size() - 1)]]);
      for (size_t lane = 0; is_whole && lane < kLanes; ++lane) {
        if (residuals_[lane].squares <= kTolerance * kTolerance * residuals_[lane].count) unsolved &= ~(1U << lane);
      }
    }
    for (size_t column = 0; column < columns_; ++column) {
      for (size_t lane = 0; lane < problems_.size(); ++lane)
        problems_[lane].weights[column] = weights_[column * kLanes + lane];
    }
  }

 private:
  struct Example {
    std::array<float, kLanes> signed_costs{};
    std::array<float, kLanes> duals{};
    float squares = 0;
    /// A bit for each lane.
    uint32_t within_margin = 0;
  };
  struct Residuals {
    double squares = 0;
    double count = 0;
  };

  /// It also prefetches the `next` row, which in a large corpus is not in the cache.
  std::array<float, kLanes> scores_of(const Bag& row, const Bag& next) const {
    const Floats d;
    const auto add = [&](Term term, hn::Vec<Floats> sum) HWY_ATTR {
      return hn::MulAdd(hn::Set(d, term.value), hn::Load(d, &weights_[term.key * kLanes]), sum);
    };
    // Four sums hide the wait for each addition.
    auto first = hn::Zero(d), second = first, third = first, fourth = first;
    size_t i = 0;
    for (; i + 4 <= row.size(); i += 4) {
      __builtin_prefetch(next.data() + std::min(i, next.size()));
      first = add(row[i], first);
      second = add(row[i + 1], second);
      third = add(row[i + 2], third);
      fourth = add(row[i + 3], fourth);
    }
    for (; i < row.size(); ++i) first = add(row[i], first);
    std::array<float, kLanes> scores;
    hn::StoreU(hn::Add(hn::Add(first, second), hn::Add(third, fourth)), d, scores.data());
    return scores;
  }

  void visit(uint32_t row, uint32_t lanes, const Bag& next) {
    const Floats d;
    Example& example = examples_[row];
    const auto scores = scores_of(rows_[row], next);
    std::array<float, kLanes> changes{};
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const float cost = example.signed_costs[lane];
      if ((lanes >> lane & 1) == 0 || cost == 0) continue;
      float& dual = example.duals[lane];
      const float sign = std::copysign(1.0F, cost);
      const float ridge = 0.5F / std::abs(cost);
      const float slope = sign * scores[lane] - 1 + ridge * dual;
      const float step = std::max(-slope / (example.squares + ridge), hinge_ ? -dual : -INFINITY);
      dual += step;
      changes[lane] = sign * step;
      example.within_margin = (example.within_margin & ~(1U << lane)) | (dual != 0 ? 1U << lane : 0);
      if (step != 0) residuals_[lane] = {residuals_[lane].squares + slope * slope, residuals_[lane].count + 1};
    }
    const auto change = hn::LoadU(d, changes.data());
    if (hn::AllTrue(d, hn::Eq(change, hn::Zero(d)))) return;
    float* const weights = weights_.get();
    for (const Term term : rows_[row]) {
      float* own = weights + term.key * kLanes;
      hn::Store(hn::MulAdd(hn::Set(d, term.value), change, hn::Load(d, own)), d, own);
    }
  }

  std::span<const Bag> rows_;
  std::span<const BinaryProblem> problems_;
  bool hinge_;
  size_t columns_ = problems_[0].weights.size();
  /// [columns, lanes].
  hwy::AlignedFreeUniquePtr<float[]> weights_ = hwy::AllocateAligned<float>(columns_ * kLanes);
  std::vector<Example> examples_ = std::vector<Example>(rows_.size());
  std::array<Residuals, kLanes> residuals_;
};

/// Takes the narrowest vectors that hold the problems, so that more of the weights stay in the cache.
void solve(std::span<const Bag> rows, std::span<const BinaryProblem> problems, bool hinge) {
  using Widest = Solver<kMostTogether>;
  if (problems.size() == 1) return Solver<1>(rows, problems, hinge).run();
  if (problems.size() <= 4) return Solver<4>(rows, problems, hinge).run();
  for (size_t first = 0; first < problems.size(); first += Widest::kLanes)
    Widest(rows, problems.subspan(first, std::min(Widest::kLanes, problems.size() - first)), hinge).run();
}

}  // namespace
}  // namespace hearsay::models::linear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearsay::models::linear {

HWY_EXPORT(solve);

void solve_together(std::span<const Bag> rows, std::span<const BinaryProblem> problems, bool hinge) {
  HWY_DYNAMIC_DISPATCH(solve)(rows, problems, hinge);
}

}  // namespace hearsay::models::linear
#endif
