#pragma once

#include <cmath>

#include "models/layers/layer.h"
#include "models/layers/matmul.h"

namespace hearsay::models {

/// The bound of Glorot's uniform initialisation.
inline double glorot(int64_t in, int64_t out) { return std::sqrt(6 / static_cast<double>(in + out)); }

/// x W + b, for a matrix x. Unlike torch::nn::Linear, its weight is [in, out], and on a CPU it uses matmul().
class Linear : public Layer {
 public:
  enum class Bias { kWith, kWithout };

  Linear(Scope scope, int64_t in, int64_t out, Bias with = Bias::kWith)
      : Layer(std::move(scope)),
        weight(add_parameter("weight", {in, out}, glorot(in, out))),
        bias(with == Bias::kWith ? add_parameter("bias", {out}, 0) : at::Tensor()) {}

  at::Tensor forward(const at::Tensor& x) const { return affine(x, weight, bias); }

  at::Tensor weight;
  at::Tensor bias;
};

}  // namespace hearsay::models
