#include "models/layers/linear.h"

#include <ATen/autocast_mode.h>

#include <cmath>

#include "models/layers/derivative.h"
#include "models/layers/matmul.h"

namespace hearsay::models {

double glorot(int64_t in, int64_t out) { return std::sqrt(6 / static_cast<double>(in + out)); }

Linear::Linear(Parameters& parameters, const std::string& name, int64_t in, int64_t out, Bias bias)
    : weight_(parameters.add(name + ".weight", {in, out}, glorot(in, out))) {
  if (bias == Bias::kWith) bias_ = parameters.add(name + ".bias", {out}, 0);
}

at::Tensor Linear::operator()(const at::Tensor& x) const {
  // Other devices, and autocast, have LibTorch's product.
  if (x.is_cpu() && !at::autocast::is_autocast_enabled(at::kCPU)) {
    std::vector inputs{x, weight_};
    if (bias_.defined()) inputs.push_back(bias_);
    return with_derivative(models::matmul(x, weight_, bias_), inputs, [inputs](const at::Tensor& gradient) {
      std::vector of_inputs{inputs[0].requires_grad() ? models::matmul(gradient, inputs[1].t()) : at::Tensor(),
                            models::matmul(inputs[0].t(), gradient)};
      if (inputs.size() > 2) of_inputs.push_back(gradient.sum(0));
      return of_inputs;
    });
  }
  return bias_.defined() ? bias_.addmm(x, weight_) : x.mm(weight_);
}

}  // namespace hearsay::models
