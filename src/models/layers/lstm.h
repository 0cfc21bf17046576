#pragma once

#include <ATen/core/Tensor.h>

#include <array>

namespace hearsay::models {

/// For each direction, [in + units + 1, 4 × units]. They multiply the input, the state and a 1, and give the input,
/// forget, cell and output gates.
using LstmWeights = std::array<at::Tensor, 2>;

/// By at::lstm, which is cuDNN's on a GPU. It is always in float32.
at::Tensor lstm_by_aten(const at::Tensor& x, const LstmWeights& weights);
/// With AVX2, an epoch of `somps` takes 20% longer by at::lstm, which is oneDNN's there, than by this kernel.
at::Tensor lstm_on_cpu(const at::Tensor& x, const LstmWeights& weights);

}  // namespace hearsay::models
