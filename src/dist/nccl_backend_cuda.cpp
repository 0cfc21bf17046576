#include <numeric>
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>

#include "dist/cards.h"
#include "dist/nccl_backend.h"

namespace hearsay::dist {

c10::intrusive_ptr<c10d::Backend> make_nccl_backend(const c10::intrusive_ptr<c10d::Store>& store, int rank, int size,
                                                    c10::Device device, base::Duration time_limit) {
  const c10::cuda::CUDAGuard on_device(device);
  const auto options = c10d::ProcessGroupNCCL::Options::create();
  // The watchdog takes its limit from here, and not from a collective's own options.
  options->timeout = time_limit;
  // Left empty, this is filled in only for a process's first group.
  options->global_ranks_in_group.resize(size);
  std::iota(options->global_ranks_in_group.begin(), options->global_ranks_in_group.end(), 0);
  auto backend = c10::make_intrusive<c10d::ProcessGroupNCCL>(store, rank, size, options);
  backend->eagerConnectSingleDevice(device);
  return backend;
}

std::optional<std::string> nccl_version() { return c10d::getNcclVersion(); }

}  // namespace hearsay::dist
