#include "dist/software.h"

#include <H5public.h>
#include <torch/version.h>

#include "base/format.h"
#include "dist/gpus.h"
#include "dist/group.h"

namespace hearsay::dist {

Software Software::of_this_process() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  H5get_libversion(&major, &minor, &release);
  const std::string hdf5_version = base::format("{}.{}.{}", major, minor, release);
  return {"GCC " __VERSION__, TORCH_VERSION, mpi_version(), hdf5_version, base::gpu::cuda_version(), nccl_version()};
}

std::string Software::text() const {
  return base::format("{}, LibTorch {}, {}, HDF5 {}, {}, {}", compiler, libtorch, mpi, hdf5,
                      cuda ? "CUDA " + *cuda : "no CUDA", nccl ? "NCCL " + *nccl : "no NCCL");
}

}  // namespace hearsay::dist
