#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>

#include <algorithm>
#include <span>
#include <vector>

namespace hearsay::base {

/// Copies the values to a new CPU tensor.
template <class T>
at::Tensor to_tensor(std::span<const T> values) {
  at::Tensor tensor = at::empty({std::ssize(values)}, c10::CppTypeToScalarType<T>::value);
  std::ranges::copy(values, tensor.data_ptr<T>());
  return tensor;
}

template <class T>
at::Tensor to_tensor(const std::vector<T>& values) {
  return to_tensor(std::span<const T>(values));
}

/// A view of the elements of a contiguous CPU tensor.
template <class T>
std::span<T> elements(const at::Tensor& tensor) {
  TORCH_CHECK(tensor.is_cpu() && tensor.is_contiguous(), "expected a contiguous CPU tensor");
  return {tensor.data_ptr<std::remove_const_t<T>>(), static_cast<size_t>(tensor.numel())};
}

/// A copy of any tensor's elements, in row-major order.
template <class T>
std::vector<T> to_vector(const at::Tensor& tensor) {
  const at::Tensor host = tensor.cpu().contiguous();
  const auto values = elements<const T>(host);
  return {values.begin(), values.end()};
}

/// Copies a CPU tensor to `device`. Unlike a plain to(), it does not wait for the GPU's queued work.
inline at::Tensor upload(const at::Tensor& host, at::Device device) {
  if (device.is_cpu() || host.numel() == 0) return host.to(device);
  return host.pin_memory().to(host.options().device(device), /*non_blocking=*/true);
}

}  // namespace hearsay::base
