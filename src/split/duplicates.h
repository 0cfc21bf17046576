#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hearsay::split {

/// Each text's group, named by its first member. Two texts are near-duplicates when they share at least half of their
/// words (Jaccard), links and mentions aside; a group is a chain of those. A text with no words stands alone.
std::vector<int64_t> near_duplicate_groups(const std::vector<std::string>& texts);

}  // namespace hearsay::split
