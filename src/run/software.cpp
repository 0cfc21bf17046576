#include "run/software.h"

#include <H5public.h>
#include <torch/version.h>

#include <nlohmann/json.hpp>

#include "base/format.h"
#include "dist/gpus.h"
#include "dist/world.h"

namespace hearsay::run {
namespace {

constexpr std::string_view kCompiler = "GCC " __VERSION__;

std::string hdf5_version() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  H5get_libversion(&major, &minor, &release);
  return base::format("{}.{}.{}", major, minor, release);
}

}  // namespace

nlohmann::ordered_json software_json() {
  return {{"compiler", kCompiler},  {"libtorch", TORCH_VERSION},         {"mpi", dist::mpi_version()},
          {"hdf5", hdf5_version()}, {"cuda", base::gpu::cuda_version()}, {"nccl", dist::nccl_version()}};
}

std::string software_text() {
  const auto named = [](const std::string& name, const std::optional<std::string>& version) {
    return version ? name + " " + *version : "no " + name;
  };
  return base::format("{}, LibTorch {}, {}, HDF5 {}, {}, {}", kCompiler, TORCH_VERSION, dist::mpi_version(),
                      hdf5_version(), named("CUDA", base::gpu::cuda_version()), named("NCCL", dist::nccl_version()));
}

}  // namespace hearsay::run
