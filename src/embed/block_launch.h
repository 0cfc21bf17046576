#pragma once

#include "embed/block_layout.h"

namespace hearsay::embed {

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
