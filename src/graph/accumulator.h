#pragma once

#include <span>
#include <utility>
#include <vector>

#include "graph/edge.h"

namespace hearsay::graph {

/// Sums weights by node, in a time that does not depend on the number of nodes.
class Accumulator {
 public:
  explicit Accumulator(Node nodes) : sums_(nodes), is_touched_(nodes), touched_(nodes + 1) {}

  void add(Node node, float weight) {
    // Without a branch, which the CPU could not predict.
    touched_[count_] = node;
    count_ += 1 - std::exchange(is_touched_[node], 1);
    sums_[node] += weight;
  }

  /// Calls `visit(edge)` for each sum, in the order of their first terms, and starts again from zero.
  template <class Visit>
  void drain(Visit visit) {
    for (const Node node : std::span(touched_).first(std::exchange(count_, 0))) {
      is_touched_[node] = 0;
      visit(Edge{node, std::exchange(sums_[node], 0)});
    }
  }

 private:
  std::vector<float> sums_;
  std::vector<int16_t> is_touched_;
  std::vector<Node> touched_;
  size_t count_ = 0;
};

}  // namespace hearsay::graph
