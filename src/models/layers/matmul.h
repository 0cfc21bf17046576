#pragma once

#include <ATen/core/Tensor.h>

namespace hearsay::models {

/// a b + bias, for float matrices on the CPU with any strides. It records no gradient.
///
/// LibTorch's product runs on MKL, which leaves AVX-512 unused on AMD processors.
at::Tensor matmul(const at::Tensor& a, const at::Tensor& b, const at::Tensor& bias = {});

/// x weight + bias, with gradients, on any device. The bias may be undefined.
at::Tensor affine(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias);

}  // namespace hearsay::models
