#pragma once

#include <cuda_runtime_api.h>

/// Only for the sources of the CUDA build.
namespace hearsay::base::gpu {

/// Throws an Error that names `action` if `status` is a failure.
void check(cudaError_t status, const char* action);

/// Launches a kernel that does nothing, which fails if this build has no code for the GPU.
cudaError_t probe();

}  // namespace hearsay::base::gpu
