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
struct GpuChoice {
  std::vector<base::gpu::Info> visible;
  int index = 0;
  /// Why the group cannot use GPUs, the same on every rank; empty if it can.
  std::string obstacle;
  /// Of this group, with this rank.
  int ranks_on_gpu = 1;
};

/// Collective. The ranks of a host take its cards in turn.
GpuChoice choose_gpu(const Group& group);

}  // namespace hearsay::dist
