#include "graph/alias.h"

#include <algorithm>
#include <vector>

#include "base/parallel.h"

namespace hearsay::graph {

namespace {

/// Lets many small tables share their allocations.
struct Scratch {
  std::vector<double> height;
  std::vector<uint32_t> low;
  std::vector<uint32_t> high;
};

// Vose's method.
void fill(std::span<const Edge> edges, Slot* slots, Scratch& scratch) {
  double total = 0;
  for (size_t i = 0; i < edges.size(); ++i) {
    slots[i] = {UINT32_MAX, edges[i].node, edges[i].node};
    total += edges[i].weight;
  }
  if (edges.size() < 2) return;

  auto& [height, low, high] = scratch;
  height.resize(edges.size());
  low.clear();
  high.clear();
  for (uint32_t i = 0; i < edges.size(); ++i) {
    height[i] = edges[i].weight / total * static_cast<double>(edges.size());
    (height[i] < 1 ? low : high).push_back(i);
  }
  while (!low.empty() && !high.empty()) {
    const uint32_t taker = low.back();
    const uint32_t giver = high.back();
    low.pop_back();
    slots[taker].threshold = static_cast<uint32_t>(height[taker] * UINT32_MAX);
    slots[taker].alias = edges[giver].node;
    height[giver] = (height[giver] - 1) + height[taker];
    if (height[giver] < 1) {
      high.pop_back();
      low.push_back(giver);
    }
  }
}

}  // namespace

void fill_alias_table(std::span<const Edge> edges, Slot* slots) {
  Scratch scratch;
  fill(edges, slots, scratch);
}

void fill_alias_tables(const Csr& csr, Slot* slots, int threads) {
  constexpr int64_t kChunk = 1024;
  base::parallel_for((csr.size() + kChunk - 1) / kChunk, threads, [&](int64_t chunk, int) {
    Scratch scratch;
    for (int64_t node = chunk * kChunk; node < std::min((chunk + 1) * kChunk, csr.size()); ++node)
      fill(csr.of(static_cast<Node>(node)), slots + csr.offsets[node], scratch);
  });
}

}  // namespace hearsay::graph
