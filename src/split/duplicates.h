#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hearsay::split {

/// For each text, the index of the first text in its group. Two texts are near-duplicates if their sets of words,
/// without links and mentions, have a Jaccard similarity of at least 0.5. The groups are the connected components.
/// A text with no words is a group of its own.
std::vector<int64_t> near_duplicate_groups(const std::vector<std::string>& texts);

}  // namespace hearsay::split
