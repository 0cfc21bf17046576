#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace hearsay::base {

/// Union-find over the numbers below `size`.
class DisjointSets {
 public:
  explicit DisjointSets(size_t size) : parents_(size) { std::ranges::iota(parents_, 0); }

  int64_t root(int64_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  /// Merges two sets. Both arguments must be roots, and `kept` becomes the root of the union.
  void unite(int64_t kept, int64_t absorbed) { parents_[absorbed] = kept; }

 private:
  std::vector<int64_t> parents_;
};

}  // namespace hearsay::base
