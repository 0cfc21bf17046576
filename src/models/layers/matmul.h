#pragma once

#include <ATen/core/Tensor.h>

namespace hearsay::models {

/// a b + bias, for float matrices on the CPU with any strides. It records no gradient.
at::Tensor matmul(const at::Tensor& a, const at::Tensor& b, const at::Tensor& bias = {});
/// What matmul() uses with AVX-512, which LibTorch's MKL leaves unused on AMD processors. With AVX2, MKL makes an epoch
/// 7% shorter than this does, so there matmul() uses MKL.
at::Tensor matmul_by_panels(const at::Tensor& a, const at::Tensor& b, const at::Tensor& bias);

/// y += Σ factors[i] × rows[i], on the CPU.
void add_weighted_rows(float* y, const float* const* rows, const float* factors, size_t count, size_t width);

/// x weight + bias, with gradients, on any device. The bias may be undefined.
at::Tensor affine(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias);

}  // namespace hearsay::models
