#pragma once

#include <ATen/core/Tensor.h>

namespace hearsay::base {

/// A CPU tensor, on `device`. Unlike to(), it does not wait for the GPU to finish what it has been given.
inline at::Tensor upload(const at::Tensor& host, at::Device device) {
  if (device.is_cpu() || host.numel() == 0) return host.to(device);
  return host.pin_memory().to(host.options().device(device), /*non_blocking=*/true);
}

}  // namespace hearsay::base
