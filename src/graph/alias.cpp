#include "graph/alias.h"

#include <vector>

namespace hearsay::graph {

// Vose's method.
void fill_alias_table(std::span<const Edge> edges, bool weighted, Slot* slots) {
  double total = 0;
  for (size_t i = 0; i < edges.size(); ++i) {
    slots[i] = {UINT32_MAX, edges[i].node, edges[i].node};
    total += edges[i].weight;
  }
  if (!weighted || edges.size() < 2) return;

  std::vector<double> height(edges.size());
  std::vector<uint32_t> low;
  std::vector<uint32_t> high;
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

}  // namespace hearsay::graph
