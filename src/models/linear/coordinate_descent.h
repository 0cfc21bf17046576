#pragma once

#include <span>
#include <vector>

#include "models/linear/terms.h"

namespace hearsay::models::linear {

/// One two-class problem on some rows.
struct BinaryProblem {
  /// For each row: its cost, with the sign of its class. A row that costs 0 is left out.
  std::vector<float> signed_costs;
  /// Where the result goes: a weight for each column.
  std::span<float> weights;
};

/// The most problems that solve_together() takes.
constexpr size_t kMostTogether = 8;

/// Minimises |w|^2 / 2 + the sum of cost * max(0, 1 - sign * w.row)^2, by coordinate descent on the dual (Hsieh et al.
/// 2008). Without `hinge` there is no max, which makes it ridge regression.
///
/// Each problem takes a lane of the processor's vectors, so all of them cost little more than one. A problem's result
/// does not depend on which others come with it.
void solve_together(std::span<const Bag> rows, std::span<const BinaryProblem> problems, bool hinge);

}  // namespace hearsay::models::linear
