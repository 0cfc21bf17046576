#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>

#include <bit>
#include <memory>

#include "base/cuda.cuh"
#include "base/error.h"
#include "base/format.h"
#include "base/gpu.h"

namespace hearsay::base::gpu {
namespace {

/// The runtime keeps an error until it is read, and the next launch would be blamed for it.
void forget_error() { static_cast<void>(cudaGetLastError()); }

void capture(const std::shared_ptr<at::cuda::CUDAGraph>& graph, const std::function<void()>& work) {
  // In the default mode, the thread that pins the next batch would spoil the capture.
  graph->capture_begin({0, 0}, cudaStreamCaptureModeThreadLocal);
  std::exception_ptr failure;
  try {
    work();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  try {
    graph->capture_end();
  } catch (const std::exception&) {
    if (!failure) failure = std::current_exception();
  }
  if (!failure) return;
  // When a capture fails, LibTorch's allocators are left with pointers to the graph.
  static auto* const abandoned = new std::vector<std::shared_ptr<at::cuda::CUDAGraph>>();
  abandoned->push_back(graph);
  forget_error();
  std::rethrow_exception(failure);
}

}  // namespace

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  forget_error();
  throw Error("CUDA could not {}: {}", action, cudaGetErrorString(status));
}

std::optional<std::string> cuda_version() {
  return base::format("{}.{}", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

std::vector<Info> visible() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    forget_error();
    throw Error("there is no NVIDIA driver of version 580 or later");
  }
  check(status == cudaSuccess && count == 0 ? cudaErrorNoDevice : status, "find a GPU");
  std::vector<Info> found;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index), "describe a GPU");
    const auto uuid = std::bit_cast<std::array<uint8_t, 16>>(properties.uuid);
    found.push_back({properties.name, hexadecimal(uuid)});
  }
  return found;
}

void choose(int index) {
  check(cudaSetDevice(index), "open the GPU");
  const cudaError_t status = probe();
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion) {
    throw Error("this build has no code for the GPU; add its compute capability to HEARSAY_CUDA_ARCHS");
  }
  check(status, "run a kernel");
}

int64_t free_memory() {
  c10::cuda::CUDACachingAllocator::emptyCache();
  size_t available = 0;
  size_t total = 0;
  check(cudaMemGetInfo(&available, &total), "measure the GPU's memory");
  return static_cast<int64_t>(available);
}

void synchronise() { check(cudaDeviceSynchronize(), "finish its work"); }

void* stream() { return c10::cuda::getCurrentCUDAStream().stream(); }

std::function<void()> record(const std::function<void()>& work) {
  // The default stream cannot be captured. cuBLAS keeps a workspace for each stream, so one stream serves every time.
  static const c10::cuda::CUDAStream side = c10::cuda::getStreamFromPool();
  const auto graph = std::make_shared<at::cuda::CUDAGraph>();
  synchronise();
  // Only this returns the memory of dropped graphs, and it cannot be done during a capture.
  c10::cuda::CUDACachingAllocator::emptyCache();
  const c10::cuda::CUDAStreamGuard on_side(side);
  // Handles and workspaces are made on first use, which must come before the capture.
  work();
  synchronise();
  capture(graph, work);
  return [graph] { graph->replay(); };
}

}  // namespace hearsay::base::gpu
