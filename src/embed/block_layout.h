#pragma once

#include <cstdint>

#include "embed/rule.h"

// The memory of the kernel in embed/block.h.

namespace hearsay::embed {

/// The widest load of a GPU's thread.
struct alignas(16) Quad {
  float at[4];
};

HEARSAY_SHARED float dot(Quad a, Quad b) {
  return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2] + a.at[3] * b.at[3];
}

HEARSAY_SHARED Quad scaled(Quad a, float by) { return {{a.at[0] * by, a.at[1] * by, a.at[2] * by, a.at[3] * by}}; }

HEARSAY_SHARED void add_scaled(Quad& sum, float by, Quad a) {
  for (int k = 0; k < 4; ++k) sum.at[k] += by * a.at[k];
}

HEARSAY_SHARED int32_t quads_for(int32_t count) { return (count + 3) / 4; }

/// std::min is not available on a GPU.
template <class T>
HEARSAY_SHARED T least(T a, T b) {
  return b < a ? b : a;
}

/// Concurrent walks do not see each other's updates. Hundreds of them hold a popular story's row, and the sum of their
/// updates would overshoot, so beyond 20 each is scaled down. A lower limit would slow learning on small graphs.
HEARSAY_SHARED float crowd_share(int32_t rivals) {
  constexpr float kFullChanges = 20;
  return least(1.0F, kFullChanges / static_cast<float>(1 + rivals));
}

/// What the blocks of one launch share, in the device's main memory.
struct Grid {
  /// Each step of a walk waits for memory, so a block makes this many walks at once.
  static constexpr int32_t kAbreast = 64;
  HEARSAY_SHARED static int32_t walk_size(const Job& job) { return 1 + job.length; }

  int32_t blocks;
  /// [blocks, kAbreast, walk_size].
  int32_t* walks;
  /// [blocks, Workspace::quads]; null if the workspaces are in shared memory.
  Quad* workspaces;
  int64_t* steps;
  /// By row: how many walks in training hold it.
  int32_t* holders;
};

/// One block's memory.
struct Workspace {
  static constexpr int32_t kNarrowestTile = 4;

  /// Enough for a walk that repeats no node. Most walks repeat many, and spend what that saves on wider tiles.
  HEARSAY_SHARED static int32_t quads(const Job& job) {
    const int32_t nodes = 4 * quads_for(job.length);
    const int32_t column_quads = quads_for(job.length + job.shared_negatives);
    return list_quads(job) + nodes * column_quads + (nodes + 4 * column_quads) * (kNarrowestTile + 1);
  }

  HEARSAY_SHARED Workspace(const Job& job, Quad* memory)
      : path(reinterpret_cast<int32_t*>(memory)),
        first(path + job.length),
        column(first + job.length),
        pairs(column + job.length),
        rows(pairs + job.length),
        occurrences(rows + job.length + job.shared_negatives),
        rivals(occurrences + job.length + job.shared_negatives),
        distinct(rivals + job.length + job.shared_negatives),
        scores(memory + list_quads(job)),
        room(quads(job) - list_quads(job)) {}

  // By position: its row, where that row first appears, and its column. All are negative for another rank's row.
  int32_t* path;
  int32_t* first;
  int32_t* column;
  // By column.
  int32_t* pairs;
  int32_t* rows;
  int32_t* occurrences;
  int32_t* rivals;
  int32_t* distinct;
  /// The scores, which become the steps; the tiles follow them.
  Quad* scores;
  /// Quads for both.
  int32_t room;

 private:
  HEARSAY_SHARED static int32_t list_quads(const Job& job) {
    return quads_for(7 * job.length + 3 * job.shared_negatives + 1);
  }
};

/// How one walk divides a workspace.
struct Tiling {
  static constexpr int32_t kWidestTile = 32;

  HEARSAY_SHARED Tiling(const Job& job, const Workspace& space, int32_t distinct_nodes)
      : distinct(distinct_nodes),
        columns(distinct + job.shared_negatives),
        nodes(4 * quads_for(distinct)),
        column_quads(quads_for(columns)),
        row_quads(quads_for(job.width)),
        inputs(space.scores + nodes * column_quads) {
    const int32_t room = space.room - nodes * column_quads;
    while ((nodes + 4 * column_quads) * (tile + 1) > room) tile /= 2;
    stride = tile + 1;
    contexts = inputs + nodes * stride;
    counted_nodes = room / column_quads;
  }

  HEARSAY_SHARED int32_t quads_from(int32_t first) const { return least(tile, row_quads - first); }
  /// In a matrix of the scores' shape.
  HEARSAY_SHARED float& cell(Quad* matrix, int32_t node, int32_t column) const {
    return matrix[node * column_quads + column / 4].at[column % 4];
  }

  int32_t distinct;
  int32_t columns;
  /// `distinct`, rounded up to a multiple of four.
  int32_t nodes;
  int32_t column_quads;
  int32_t row_quads;
  /// Quads of each row in a tile, and from one row to the next. The odd one puts neighbouring rows in other banks.
  int32_t tile = kWidestTile;
  int32_t stride;
  Quad* inputs;
  Quad* contexts;
  /// How many nodes' pair counts fit in place of the tiles.
  int32_t counted_nodes;
};

/// How the chosen GPU holds a job's blocks.
struct Occupancy {
  /// How many blocks run at once.
  int32_t blocks;
  bool in_shared_memory;
};

Occupancy prepare_launch(const Job& job);
/// Returns before the blocks have run.
void launch_blocks(const Job& job, const Grid& grid);

}  // namespace hearsay::embed
