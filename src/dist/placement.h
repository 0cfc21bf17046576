#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dist/group.h"

namespace hearsay::dist {

/// Which rank holds each row of a table. A row is private to one rank, or shared by all.
/// A rank stores the shared rows first, in the same order as every other rank, and then its private ones.
struct Placement {
  static constexpr int32_t kShared = -1;
  static constexpr int32_t kElsewhere = -1;

  Placement(std::vector<int32_t> holder_of_row, Group ranks)
      : group(std::move(ranks)), holders(std::move(holder_of_row)) {
    local.assign(holders.size(), kElsewhere);
    for (const int32_t wanted : {kShared, group.rank()}) {
      shared = std::ssize(held);
      for (int32_t row = 0; row < rows(); ++row) {
        if (holders[row] != wanted) continue;
        local[row] = static_cast<int32_t>(held.size());
        held.push_back(row);
      }
    }
  }

  int64_t rows() const { return std::ssize(holders); }

  Group group;
  /// For each row, the rank that holds it, or kShared.
  std::vector<int32_t> holders;
  /// For each row, its local index on this rank, or kElsewhere.
  std::vector<int32_t> local;
  /// For each local index, its row.
  std::vector<int32_t> held;
  int64_t shared = 0;
};

/// Divides items among `parts` so that these end up evenly loaded: the costliest item is assigned first, each to the
/// part with the least cost so far. Returns each item's part.
std::vector<int32_t> assign_by_cost(std::span<const int64_t> costs, int32_t parts);

}  // namespace hearsay::dist
