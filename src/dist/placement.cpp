#include "dist/placement.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace hearsay::dist {

std::vector<int32_t> assign_by_cost(std::span<const int64_t> costs, int32_t parts) {
  std::vector<size_t> order(costs.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t item) { return costs[item]; });
  std::set<std::pair<int64_t, int32_t>> loads;
  for (int32_t part = 0; part < parts; ++part) loads.emplace(0, part);
  std::vector<int32_t> part_of(costs.size());
  for (const size_t item : order) {
    const auto [load, part] = loads.extract(loads.begin()).value();
    part_of[item] = part;
    loads.emplace(load + costs[item], part);
  }
  return part_of;
}

}  // namespace hearsay::dist
