#pragma once

#include <cstdint>
#include <span>

#include "base/random.h"
#include "graph/edge.h"

namespace hearsay::graph {

/// One column of an alias table. It stores both of its outcomes, so a draw touches one cache line.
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
  // Select with a mask, because the CPU could not predict a branch here.
  return alias ^ ((node ^ alias) & -static_cast<Node>(static_cast<uint32_t>(bits) < slot.threshold));
}

/// Fills one slot for each edge, so that draws follow the edges' weights.
void fill_alias_table(std::span<const Edge> edges, Slot* slots);
/// The same for each node's edges.
void fill_alias_tables(const Csr& csr, Slot* slots, int threads);

}  // namespace hearsay::graph
