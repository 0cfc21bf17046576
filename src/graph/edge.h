#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace hearsay::graph {

/// Stories come first, by corpus row, and then users. If stories are held out, one more node for each story follows,
/// which stands for its unseen users.
using Node = int32_t;
constexpr Node kNoNode = -1;

struct Edge {
  Node node;
  float weight;
};

/// Each node's outgoing edges, in compressed sparse row form.
struct Csr {
  std::vector<int64_t> offsets{0};
  std::vector<Edge> edges;

  int64_t size() const { return std::ssize(offsets) - 1; }
  std::span<const Edge> of(Node node) const {
    if (node >= size()) return {};
    return std::span(edges).subspan(offsets[node], offsets[node + 1] - offsets[node]);
  }
  /// Ends the current node's list, so that later edges belong to the next node.
  void close() { offsets.push_back(std::ssize(edges)); }
};

}  // namespace hearsay::graph
