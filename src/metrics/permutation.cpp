#include "metrics/permutation.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "base/random.h"

namespace hearsay::metrics {

UnitCounts::UnitCounts(int32_t units, int64_t classes) : units_(units), classes_(classes), counts_(units * classes) {}

void UnitCounts::add(const Scorer& scorer, const Units& units, std::span<const int64_t> columns, double weight) {
  for (const auto [story, unit] : std::views::enumerate(units.of_story)) {
    const auto [label, predicted] = scorer.answer(story);
    Count* const row = &counts_[unit * classes_];
    row[columns[label]].involved += weight;
    row[columns[predicted]].involved += weight;
    if (label == predicted) row[columns[label]].right += weight;
  }
}

std::array<double, 2> paired_permutation_test(const UnitCounts& a, const UnitCounts& b) {
  using Count = UnitCounts::Count;
  constexpr int64_t kSampledSwaps = 2000;
  // Sums of the same weights in another order differ by rounding.
  constexpr double kRounding = 1e-9;
  if (a.units_ < 2) return {NAN, NAN};

  struct Change {
    int64_t column;
    Count count;
  };
  // What swapping each unit moves from b's totals to a's. Units on which they agree are left out.
  std::vector<std::vector<Change>> changes;
  std::vector<Count> of_a(a.classes_);
  std::vector<Count> of_both(a.classes_);
  for (int64_t unit = 0; unit < a.units_; ++unit) {
    std::vector<Change> own;
    for (int64_t c = 0; c < a.classes_; ++c) {
      const Count x = a.counts_[unit * a.classes_ + c];
      const Count y = b.counts_[unit * a.classes_ + c];
      of_a[c] = {of_a[c].right + x.right, of_a[c].involved + x.involved};
      of_both[c] = {of_both[c].right + x.right + y.right, of_both[c].involved + x.involved + y.involved};
      const Count change{y.right - x.right, y.involved - x.involved};
      if (std::abs(change.right) + std::abs(change.involved) > kRounding) own.push_back({c, change});
    }
    if (!own.empty()) changes.push_back(std::move(own));
  }

  // The absolute differences between the two models in correct predictions and in macro-F1, given the first's totals.
  const auto gaps = [&](const std::vector<Count>& first) {
    std::array<double, 2> right{};
    std::array<double, 2> f1{};
    std::array<double, 2> present{};
    for (const auto [own, both] : std::views::zip(first, of_both)) {
      const std::array sides{own, Count{both.right - own.right, both.involved - own.involved}};
      for (size_t side = 0; side < 2; ++side) {
        if (sides[side].involved < kRounding) continue;
        right[side] += sides[side].right;
        f1[side] += 2 * sides[side].right / sides[side].involved;
        ++present[side];
      }
    }
    return std::array{std::abs(right[0] - right[1]), std::abs(f1[0] / present[0] - f1[1] / present[1])};
  };

  const bool is_exact = changes.size() <= kMaxExactUnits;
  const int64_t swaps = is_exact ? int64_t{1} << changes.size() : kSampledSwaps;
  const std::array observed = gaps(of_a);
  std::array<double, 2> p{};
  // The seed is fixed, so that the same predictions always get the same p. The first swap exchanges nothing.
  base::Random random;
  std::vector<Count> swapped;
  for (int64_t swap = 0; swap < swaps; ++swap) {
    swapped = of_a;
    for (size_t first = 0; first < changes.size(); first += 64) {
      for (uint64_t bits = is_exact || swap == 0 ? swap : random.next(); bits != 0; bits &= bits - 1) {
        const size_t unit = first + std::countr_zero(bits);
        if (unit >= changes.size()) break;
        for (const auto& [column, change] : changes[unit])
          swapped[column] = {swapped[column].right + change.right, swapped[column].involved + change.involved};
      }
    }
    const std::array found = gaps(swapped);
    for (size_t score = 0; score < 2; ++score) p[score] += found[score] >= observed[score] - kRounding ? 1 : 0;
  }
  return {p[0] / static_cast<double>(swaps), p[1] / static_cast<double>(swaps)};
}

double least_p(int32_t units) { return std::ldexp(2, -units); }

std::vector<double> holm(std::span<const double> p_values) {
  std::vector<size_t> order(p_values.size());
  std::ranges::iota(order, 0);
  std::erase_if(order, [&](size_t i) { return std::isnan(p_values[i]); });
  std::ranges::sort(order, {}, [&](size_t i) { return p_values[i]; });
  std::vector<double> corrected(p_values.size(), NAN);
  double highest = 0;
  for (size_t left = order.size(); const size_t i : order)
    corrected[i] = highest = std::clamp(p_values[i] * static_cast<double>(left--), highest, 1.0);
  return corrected;
}

}  // namespace hearsay::metrics
