#include "base/cuda.cuh"

namespace hearsay::base::gpu {
namespace {

__global__ void nothing() {}

}  // namespace

cudaError_t probe() {
  nothing<<<1, 1>>>();
  const cudaError_t launched = cudaGetLastError();
  return launched != cudaSuccess ? launched : cudaDeviceSynchronize();
}

}  // namespace hearsay::base::gpu
