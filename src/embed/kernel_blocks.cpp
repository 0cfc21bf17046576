#include <algorithm>
#include <cstring>

#include "embed/block.h"
#include "embed/block_layout.h"
#include "embed/kernel.h"

namespace hearsay::embed {
namespace {

/// Each pass takes its items from a random one on, up or down, so that one which depends on another shows.
class HostBlock {
 public:
  template <class Work>
  void each(int32_t count, Work work) {
    const auto first = static_cast<int32_t>(order_.below(count));
    const bool upward = order_.below(2) == 0;
    for (int32_t i = 0; i < count; ++i) work((upward ? first + i : first + count - i) % count);
  }

  template <class T>
  void add(T& sum, T amount) const {
    sum += amount;
  }

  int32_t load(const int32_t* at) const { return *at; }
  Quad load(const float* at) const { return {{at[0], at[1], at[2], at[3]}}; }

  void add_quad(float* at, const Quad& quad) const {
    for (int k = 0; k < 4; ++k) at[k] += quad.at[k];
  }

 private:
  base::Random order_;
};

void run_on_host(const Job& job, const Grid& grid) {
  HostBlock block;
  for (int32_t index = 0; index < grid.blocks; ++index) {
    Quad* workspace = grid.workspaces + static_cast<int64_t>(index) * Workspace::quads(job);
    // Shared memory starts with whatever was there. These bytes are NaNs.
    std::memset(workspace, 0xff, Workspace::quads(job) * sizeof(Quad));
    BlockWorker(job, grid, block, workspace).run(index);
  }
}

}  // namespace

int64_t train_in_blocks(const Job& job, const at::Tensor& holders, int64_t most_blocks) {
  if (job.walks == 0) return 0;
  const Occupancy occupancy = holders.is_cpu() ? Occupancy{INT32_MAX, false} : prepare_launch(job);
  const int64_t blocks = std::min({most_blocks, job.walks, int64_t{occupancy.blocks}});
  const at::Tensor walks = holders.new_empty({blocks, Grid::kAbreast, Grid::walk_size(job)});
  const at::Tensor steps = walks.new_zeros({}, at::kLong);
  Grid grid{static_cast<int32_t>(blocks), walks.data_ptr<int32_t>(), nullptr, steps.data_ptr<int64_t>(),
            holders.data_ptr<int32_t>()};
  at::Tensor workspaces;
  if (!occupancy.in_shared_memory) {
    workspaces = holders.new_empty({blocks, Workspace::quads(job), 4});
    grid.workspaces = static_cast<Quad*>(workspaces.data_ptr());
  }
  (holders.is_cpu() ? run_on_host : launch_blocks)(job, grid);
  return steps.item<int64_t>();
}

int64_t train_on_gpu(const Job& job, const at::Tensor& table) {
  // On a smaller graph most rows would be crowded, and learn slowly.
  constexpr int64_t kRowsPerBlock = 16;
  return train_in_blocks(job, table.new_zeros({table.size(0)}, at::kInt),
                         std::max<int64_t>(1, table.size(0) / kRowsPerBlock));
}

}  // namespace hearsay::embed
