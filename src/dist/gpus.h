#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/gpu.h"
#include "dist/group.h"

namespace hearsay::dist {

/// Returns nullopt in a build without CUDA.
std::optional<std::string> nccl_version();

/// A rank's GPU.
struct GpuChoice {
  std::vector<base::gpu::Info> visible;
  int index = 0;
  /// Why the group cannot use GPUs, or empty if it can. It is the same on every rank.
  std::string obstacle;
  /// How many of the group's ranks use this GPU, this rank included.
  int ranks_on_gpu = 1;
};

/// Collective. Assigns each host's GPUs to its ranks round-robin.
GpuChoice choose_gpu(const Group& group);

}  // namespace hearsay::dist
