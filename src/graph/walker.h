#pragma once

#include <cstdint>

#include "base/random.h"
#include "graph/alias.h"

namespace hearsay::graph {

/// One hop of a metapath.
struct Hop {
  /// The index in WalkView::offsets at which its relation begins.
  int64_t relation_start;
  /// The hop that follows.
  int32_t next;
};

/// Alias tables and metapaths as plain arrays, in the memory of the CPU or of a GPU.
struct WalkView {
  /// For each relation in use, the first slot of each node, and then the end.
  const int64_t* offsets;
  const Slot* slots;
  /// The hops that start at a story, followed by those that start at a user.
  const Hop* hops;
  int32_t story_hops;
  int32_t user_hops;
  Node stories;
};

/// A walk in progress.
struct Walker {
  base::Random random;
  Node node;
  int32_t hop;

  /// A node's successive walks cycle through the hops that start at its type. There must be at least one.
  HEARSAY_SHARED static Walker start(const WalkView& view, Node node, uint32_t number, base::Random epoch) {
    const uint32_t hop = node < view.stories ? number % view.story_hops : view.story_hops + number % view.user_hops;
    return {epoch.keyed(static_cast<uint64_t>(number) << 32 | static_cast<uint32_t>(node)), node,
            static_cast<int32_t>(hop)};
  }

  HEARSAY_SHARED const int64_t* slot_range(const WalkView& view) const {
    return view.offsets + view.hops[hop].relation_start + node;
  }

  /// What the next step will read, for a kernel to prefetch.
  HEARSAY_SHARED const Slot* next_slot(const WalkView& view) const {
    const int64_t* range = slot_range(view);
    return pick_slot(view.slots + range[0], static_cast<uint32_t>(range[1] - range[0]), random.at(0));
  }

  /// Takes one step, or returns false at a dead end.
  HEARSAY_SHARED bool step(const WalkView& view) {
    const int64_t* range = slot_range(view);
    if (range[0] == range[1]) return false;
    node = draw(view.slots + range[0], static_cast<uint32_t>(range[1] - range[0]), random.next());
    hop = view.hops[hop].next;
    return true;
  }
};

}  // namespace hearsay::graph
