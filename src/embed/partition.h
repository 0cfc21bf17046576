#pragma once

#include <memory>
#include <vector>

#include "dist/placement.h"
#include "graph/graph.h"

namespace hearsay::embed {

/// A division of the nodes among ranks, by story. A walk lingers at one story, so most of it finds its rows at home.
struct Partition {
  /// Stories are dealt by size. A user is at home with their first story.
  Partition(const graph::Graph& graph, int ranks);

  /// The rows of a user with one story and no other links are private to their home; all others are shared.
  std::shared_ptr<const dist::Placement> placement(const dist::Group& group) const;
  /// How many rows the fullest rank holds.
  int64_t most_rows() const;

  /// By node: the rank that makes the walks that start there.
  std::vector<int32_t> homes;
  std::vector<bool> is_shared;
};

}  // namespace hearsay::embed
