#pragma once

#include <ATen/core/Tensor.h>

#include <string>

#include "models/parameters.h"

namespace hearsay::models {

/// x W + b, for a matrix x. W is `name.weight`, of [in, out], with Glorot's initialisation.
class Linear {
 public:
  enum class Bias { kWith, kWithout };

  Linear(Parameters& parameters, const std::string& name, int64_t in, int64_t out, Bias bias = Bias::kWith);

  at::Tensor operator()(const at::Tensor& x) const;
  const at::Tensor& weight() const { return weight_; }
  const at::Tensor& bias() const { return bias_; }

 private:
  at::Tensor weight_;
  at::Tensor bias_;
};

/// The bound of Glorot's uniform initialisation.
double glorot(int64_t in, int64_t out);

}  // namespace hearsay::models
