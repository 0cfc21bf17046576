#pragma once

#include <memory>
#include <vector>

#include "dist/placement.h"
#include "graph/graph.h"

namespace hearsay::embed {

/// A division of the nodes among ranks, by story. A walk keeps returning to one story, so most of its rows are local.
struct Partition {
  /// Stories are assigned to ranks by their size. A user's home is the rank of their first story.
  Partition(const graph::Graph& graph, int ranks);

  /// The rows of a user with few stories and no other links are private to their home; all others are shared.
  std::shared_ptr<const dist::Placement> placement(const dist::Group& group) const;
  /// How many rows the fullest rank holds.
  int64_t most_rows() const;

  /// By node: the rank that makes the walks that start there.
  std::vector<int32_t> homes;
  std::vector<bool> is_shared;
};

}  // namespace hearsay::embed
