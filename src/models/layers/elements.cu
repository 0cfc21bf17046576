#include "base/cuda.cuh"
#include "base/gpu.h"
#include "models/layers/elements.h"

namespace hearsay::models {
namespace {

constexpr int kThreads = 128;

struct AtomicAdd {
  __device__ void operator()(float& sum, float amount) const { atomicAdd(&sum, amount); }
};

template <class Element>
__global__ void run_each(int64_t count, const Element element) {
  const int64_t item = static_cast<int64_t>(blockIdx.x) * kThreads + threadIdx.x;
  if (item < count) element(item, AtomicAdd());
}

}  // namespace

template <class Element>
void run_on_gpu(int64_t count, const Element& element) {
  // An empty grid is an error.
  if (count == 0) return;
  const auto blocks = static_cast<unsigned>((count + kThreads - 1) / kThreads);
  run_each<<<blocks, kThreads, 0, static_cast<cudaStream_t>(base::gpu::stream())>>>(count, element);
  base::gpu::check(cudaGetLastError(), "launch a layer's kernel");
}

template void run_on_gpu(int64_t, const MaskElement&);
template void run_on_gpu(int64_t, const BestWindow&);
template void run_on_gpu(int64_t, const WindowGradient&);

}  // namespace hearsay::models
