#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

/// What Hearsay needs of CUDA that LibTorch's tensors do not give. A build without CUDA finds no GPU.
namespace hearsay::base::gpu {

struct Info {
  std::string name;
  /// The same for every process that sees this GPU, whatever its index there.
  std::string id;
};

/// Of the CUDA runtime, as in "13.5". Nothing in a build without CUDA.
std::optional<std::string> cuda_version();

/// Those that this process can see. Throws an Error that says why, if there are none.
std::vector<Info> visible();
/// Makes it this thread's GPU. Throws if this build's kernels cannot run on it.
void choose(int index);

// The rest concern the chosen GPU.
int64_t free_memory();
void synchronise();
/// The cudaStream_t on which LibTorch is now launching its kernels.
void* stream();

/// Runs `work` once, records its kernels as a CUDA graph, and returns what launches that graph. The work must not wait
/// for the GPU, and must read the same memory every time. Drop one recording before making the next.
std::function<void()> record(const std::function<void()>& work);

/// What a build without CUDA does when asked for it.
[[noreturn]] void refuse();

}  // namespace hearsay::base::gpu
