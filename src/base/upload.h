#pragma once

#include <ATen/core/Tensor.h>

namespace hearsay::base {

/// Copies a CPU tensor to `device`. Unlike a plain to(), it does not wait for the GPU's queued work.
inline at::Tensor upload(const at::Tensor& host, at::Device device) {
  if (device.is_cpu() || host.numel() == 0) return host.to(device);
  return host.pin_memory().to(host.options().device(device), /*non_blocking=*/true);
}

}  // namespace hearsay::base
