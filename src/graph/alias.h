#pragma once

#include <cstdint>
#include <span>

#include "base/random.h"
#include "graph/edge.h"

namespace hearsay::graph {

/// One column of an alias table. It names both of its outcomes, so a draw touches one cache line.
struct Slot {
  uint32_t threshold;
  Node node;
  Node alias;
};

HEARSAY_SHARED const Slot* pick_slot(const Slot* slots, uint32_t count, uint64_t bits) {
  return slots + base::scale_to(static_cast<uint32_t>(bits >> 32), count);
}

/// Draws a node from `count` slots with 64 random bits.
HEARSAY_SHARED Node draw(const Slot* slots, uint32_t count, uint64_t bits) {
  const Slot& slot = *pick_slot(slots, count, bits);
  const Node node = slot.node;
  const Node alias = slot.alias;
  // A branch here could not be predicted.
  return alias ^ ((node ^ alias) & -static_cast<Node>(static_cast<uint32_t>(bits) < slot.threshold));
}

/// Fills a slot for each edge, so that draws follow the weights, or are uniform.
void fill_alias_table(std::span<const Edge> edges, bool weighted, Slot* slots);

}  // namespace hearsay::graph
