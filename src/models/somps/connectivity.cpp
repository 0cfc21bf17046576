#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "models/somps/features.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/somps/connectivity.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hearsay::models::somps::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Merging the sorted lists pair by pair would read each list once for every other user. So all lists are walked once,
// together, a window of rows at a time, and pairs meet as bits.
constexpr int64_t kWindow = 64 * 64;

struct Window {
  /// A bit for each word of the others that is not 0.
  uint64_t used = 0;
  alignas(64) std::array<uint64_t, 64> followers{};
  std::array<uint64_t, 64> followees{};
};

/// Takes the rows of the window that begins at `first` off the front of a list, and returns the words that they use.
uint64_t take(std::span<const int32_t>& list, int64_t first, std::array<uint64_t, 64>& words) {
  uint64_t used = 0;
  size_t count = 0;
  for (uint64_t place = 0; count < list.size() && (place = list[count] - first) < kWindow; ++count) {
    words[place / 64] |= uint64_t{1} << (place % 64);
    used |= uint64_t{1} << (place / 64);
  }
  list = list.subspan(count);
  return used;
}

/// Counts those who are on the same side of both users, and those who are on any side of both.
HWY_INLINE void meet(const Window& a, const Window& b, int64_t& same_side, int64_t& any_side) {
  const hn::ScalableTag<uint64_t> d;
  const auto bits = [](auto words) HWY_ATTR {
    return hn::SumsOf8(hn::PopulationCount(hn::BitCast(hn::ScalableTag<uint8_t>(), words)));
  };
  auto same = hn::Zero(d);
  auto any = hn::Zero(d);
  for (size_t i = 0; i < a.followers.size(); i += hn::Lanes(d)) {
    const auto to_a = hn::Load(d, &a.followers[i]);
    const auto to_b = hn::Load(d, &b.followers[i]);
    const auto from_a = hn::Load(d, &a.followees[i]);
    const auto from_b = hn::Load(d, &b.followees[i]);
    same = hn::Add(same, bits(hn::Or(hn::And(to_a, to_b), hn::And(from_a, from_b))));
    any = hn::Add(any, bits(hn::And(hn::Or(to_a, from_a), hn::Or(to_b, from_b))));
  }
  const uint64_t both = hn::ReduceSum(d, hn::Add(same, hn::ShiftLeft<32>(any)));
  same_side += static_cast<uint32_t>(both);
  any_side += static_cast<uint32_t>(both >> 32);
}

/// Fills the lower triangles, with their diagonals.
void count_overlaps(std::vector<Circle> circles, int64_t* same_side, int64_t* any_side) {
  const size_t size = circles.size();
  std::vector<Window> windows(size);
  for (;;) {
    int64_t first = INT64_MAX;
    for (const auto& [followers, followees] : circles) {
      if (!followers.empty()) first = std::min<int64_t>(first, followers[0]);
      if (!followees.empty()) first = std::min<int64_t>(first, followees[0]);
    }
    if (first == INT64_MAX) return;
    for (size_t y = 0; y < size; ++y) {
      Window& b = windows[y];
      if (b.used != 0) b = {};
      b.used = take(circles[y].followers, first, b.followers) | take(circles[y].followees, first, b.followees);
      for (size_t x = 0; x <= y; ++x) {
        if ((windows[x].used & b.used) != 0) meet(windows[x], b, same_side[y * size + x], any_side[y * size + x]);
      }
    }
  }
}

}  // namespace
}  // namespace hearsay::models::somps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearsay::models::somps {

HWY_EXPORT(count_overlaps);

std::vector<float> connectivity(const std::vector<Circle>& circles) {
  const size_t size = circles.size();
  std::vector<int64_t> same_side(size * size);
  std::vector<int64_t> any_side(size * size);
  HWY_DYNAMIC_DISPATCH(count_overlaps)(circles, same_side.data(), any_side.data());
  std::vector<float> matrix(size * size, 1);
  for (size_t y = 0; y < size; ++y) {
    for (size_t x = 0; x < y; ++x) {
      const int64_t all = any_side[x * size + x] + any_side[y * size + y] - any_side[y * size + x];
      matrix[x * size + y] = matrix[y * size + x] =
          static_cast<float>(same_side[y * size + x]) / static_cast<float>(std::max<int64_t>(all, 1));
    }
  }
  return matrix;
}

void normalise(std::span<const float> matrix, int64_t size, float* out, int64_t stride) {
  std::vector<float> scales(size);
  for (int64_t y = 0; y < size; ++y) {
    const auto row = matrix.subspan(y * size, size);
    scales[y] = 1 / std::sqrt(std::accumulate(row.begin(), row.end(), 0.0F));
  }
  for (int64_t y = 0; y < size; ++y) {
    for (int64_t x = 0; x < size; ++x) out[y * stride + x] = scales[y] * matrix[y * size + x] * scales[x];
  }
}

}  // namespace hearsay::models::somps
#endif
