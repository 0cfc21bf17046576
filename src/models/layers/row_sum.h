#pragma once

#include <cstddef>

namespace hearsay::models {

/// y += Σ factors[i] × rows[i], on the CPU.
void add_weighted_rows(float* y, const float* const* rows, const float* factors, size_t count, size_t width);

}  // namespace hearsay::models
