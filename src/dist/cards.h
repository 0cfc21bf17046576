#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/gpu.h"
#include "dist/group.h"

namespace hearsay::dist {

/// Nothing in a build without CUDA.
std::optional<std::string> nccl_version();

/// A rank's GPU.
struct CardChoice {
  std::vector<base::gpu::Card> visible;
  int index = 0;
  /// Why the group cannot use GPUs, the same on every rank; empty if it can.
  std::string obstacle;
  /// Of this group, with this rank.
  int ranks_on_card = 1;
};

/// Collective. The ranks of a host take its cards in turn.
CardChoice choose_card(const Group& group);

}  // namespace hearsay::dist
