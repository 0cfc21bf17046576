#pragma once

#include <span>
#include <vector>

#include "models/linear/terms.h"

namespace hearsay::models::linear {

/// Minimises |w|^2 / 2 + sum of |costs[i]| max(0, 1 - sign(costs[i]) w.rows[i])^2, by coordinate descent on the dual
/// (Hsieh et al. 2008). The rows are encoded, with columns below `columns`.
std::vector<float> fit_svm(std::span<const Bag> rows, std::span<const double> costs, int64_t columns);

double dot(const Bag& row, std::span<const float> weights);

}  // namespace hearsay::models::linear
