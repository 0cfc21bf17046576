#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace hearsay::models::somps {

/// A user's followers and followees, each sorted.
struct Circle {
  std::span<const int32_t> followers;
  std::span<const int32_t> followees;
};

/// The square matrix of (followers in common ∪ followees in common) over the union of the four sets, or 0 where that
/// is empty. The diagonal is 1.
std::vector<float> connectivity(const std::vector<Circle>& circles);

/// Writes D^-1/2 A D^-1/2 into the corner of a matrix whose rows are `stride` apart.
void normalise(std::span<const float> matrix, int64_t size, float* out, int64_t stride);

}  // namespace hearsay::models::somps
