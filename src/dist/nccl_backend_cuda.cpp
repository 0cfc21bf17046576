#include <c10/cuda/CUDAGuard.h>
#include <torch/csrc/distributed/c10d/NCCLUtils.hpp>

#include <numeric>

#include "dist/backends.h"
#include "dist/gpus.h"

// PyTorch 2.16 replaced its NCCL back end. The two are constructed and called in the same way.
#if __has_include(<torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>)
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>
using c10d::ProcessGroupNCCL;
#else
#include <torch/csrc/distributed/c10d/nccl2/ProcessGroupNCCL.hpp>
using c10d::nccl2::ProcessGroupNCCL;
#endif

namespace hearsay::dist {

c10::intrusive_ptr<c10d::Backend> make_nccl_backend(const c10::intrusive_ptr<c10d::Store>& store, int rank, int size,
                                                    c10::Device device, base::Duration time_limit) {
  const c10::cuda::CUDAGuard on_device(device);
  const auto options = ProcessGroupNCCL::Options::create();
  // The watchdog takes its limit from here, and not from a collective's own options.
  options->timeout = time_limit;
  // If this is left empty, c10d fills it in only for a process's first group.
  options->global_ranks_in_group.resize(size);
  std::ranges::iota(options->global_ranks_in_group, 0);
  auto backend = c10::make_intrusive<ProcessGroupNCCL>(store, rank, size, options);
  // The same two calls as torch.distributed makes when it is given a device.
  backend->setBoundDeviceId(device);
  backend->eagerConnectSingleDevice(device);
  return backend;
}

std::optional<std::string> nccl_version() { return c10d::getNcclVersion(); }

}  // namespace hearsay::dist
