#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace hearsay::graph {

/// Stories come first, by corpus row, and then users, with the tied ones last. If stories are held out, one more node
/// for each story follows, which stands for its unseen users.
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

  /// Sorts edges by the node that they leave, and otherwise keeps their order. `for_each(visit)` must call
  /// `visit(from, edge)` for each edge, and is called twice.
  template <class ForEach>
  static Csr sorted(Node nodes, ForEach for_each) {
    // A counting sort. With one extra entry, offsets[from + 1] serves as the write position and ends as the offset.
    Csr csr{.offsets = std::vector<int64_t>(nodes + 2)};
    for_each([&](Node from, Edge) { ++csr.offsets[from + 2]; });
    std::partial_sum(csr.offsets.begin(), csr.offsets.end(), csr.offsets.begin());
    csr.edges.resize(csr.offsets.back());
    for_each([&](Node from, Edge edge) { csr.edges[csr.offsets[from + 1]++] = edge; });
    csr.offsets.pop_back();
    return csr;
  }

  /// The same edges, reversed. All must lead to nodes below `nodes`.
  Csr transposed(Node nodes) const {
    return sorted(nodes, [&](auto visit) {
      for (Node from = 0; from < size(); ++from) {
        for (const Edge& edge : of(from)) visit(edge.node, Edge{from, edge.weight});
      }
    });
  }

  /// Adds the lists of `later` after this one's.
  void append(const Csr& later) {
    for (const int64_t end : std::span(later.offsets).subspan(1)) offsets.push_back(std::ssize(edges) + end);
    edges.insert(edges.end(), later.edges.begin(), later.edges.end());
  }
};

}  // namespace hearsay::graph
