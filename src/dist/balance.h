#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace hearsay::dist {

/// Divides items among `parts` so that these end up evenly loaded: the costliest item is assigned first, each to the
/// part with the least cost so far. Returns each item's part.
std::vector<int32_t> assign_by_cost(std::span<const int64_t> costs, int32_t parts);

}  // namespace hearsay::dist
