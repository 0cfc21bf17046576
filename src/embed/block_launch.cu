#include "base/cuda.cuh"
#include "base/gpu.h"
#include "embed/block.h"
#include "embed/block_layout.h"

namespace hearsay::embed {
namespace {

using base::gpu::check;

// A typical walk has about this many 4 × 4 outputs in each product, and three default workspaces fit an H100's SM.
constexpr int kThreads = 256;
constexpr int kBlocksPerMultiprocessor = 3;

struct CudaBlock {
  template <class Work>
  __device__ void each(int32_t count, Work work) const {
    for (auto item = static_cast<int32_t>(threadIdx.x); item < count; item += kThreads) work(item);
    __syncthreads();
  }

  __device__ void add(float& sum, float amount) const { atomicAdd(&sum, amount); }
  __device__ void add(int32_t& sum, int32_t amount) const { atomicAdd(&sum, amount); }
  __device__ void add(int64_t& sum, int64_t amount) const {
    atomicAdd(reinterpret_cast<unsigned long long*>(&sum), static_cast<unsigned long long>(amount));
  }

  /// Past L1, which does not see what other multiprocessors add.
  __device__ int32_t load(const int32_t* at) const { return __ldcg(at); }
  __device__ Quad load(const float* at) const {
    const float4 values = __ldcg(reinterpret_cast<const float4*>(at));
    return {{values.x, values.y, values.z, values.w}};
  }

  __device__ void add_quad(float* at, const Quad& quad) const {
#if __CUDA_ARCH__ >= 900
    atomicAdd(reinterpret_cast<float4*>(at), make_float4(quad.at[0], quad.at[1], quad.at[2], quad.at[3]));
#else
    for (int k = 0; k < 4; ++k) atomicAdd(at + k, quad.at[k]);
#endif
  }
};

// Two kernels, so that the compiler knows which memory the workspace is in.
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor) train_in_shared(const Job job, const Grid grid) {
  extern __shared__ Quad workspace[];
  CudaBlock block;
  BlockWorker(job, grid, block, workspace).run(static_cast<int32_t>(blockIdx.x));
}

__global__ void __launch_bounds__(kThreads) train_in_global(const Job job, const Grid grid) {
  CudaBlock block;
  Quad* workspace = grid.workspaces + static_cast<int64_t>(blockIdx.x) * Workspace::quads(job);
  BlockWorker(job, grid, block, workspace).run(static_cast<int32_t>(blockIdx.x));
}

int workspace_bytes(const Job& job) { return Workspace::quads(job) * static_cast<int>(sizeof(Quad)); }

int attribute(cudaDeviceAttr name) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device), "name its device");
  check(cudaDeviceGetAttribute(&value, name, device), "describe the GPU");
  return value;
}

}  // namespace

Occupancy prepare_launch(const Job& job) {
  const int multiprocessors = attribute(cudaDevAttrMultiProcessorCount);
  const int bytes = workspace_bytes(job);
  if (bytes > attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)) return {multiprocessors, false};
  // A kernel gets more than 48 KB only if it asks.
  check(cudaFuncSetAttribute(train_in_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
        "reserve shared memory");
  int each = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, train_in_shared, kThreads, bytes), "place the blocks");
  return {multiprocessors * (each > 0 ? each : 1), each > 0};
}

void launch_blocks(const Job& job, const Grid& grid) {
  const auto stream = static_cast<cudaStream_t>(base::gpu::stream());
  if (grid.workspaces == nullptr) {
    train_in_shared<<<grid.blocks, kThreads, workspace_bytes(job), stream>>>(job, grid);
  } else {
    train_in_global<<<grid.blocks, kThreads, 0, stream>>>(job, grid);
  }
  check(cudaGetLastError(), "launch the embedding kernel");
}

}  // namespace hearsay::embed
