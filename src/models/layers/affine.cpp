#include <ATen/autocast_mode.h>

#include "models/layers/derivative.h"
#include "models/layers/matmul.h"

namespace hearsay::models {

at::Tensor affine(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias) {
  // Other devices, and autocast, use LibTorch's own.
  if (x.is_cpu() && !at::autocast::is_autocast_enabled(at::kCPU)) {
    std::vector inputs{x, weight};
    if (bias.defined()) inputs.push_back(bias);
    return with_derivative(models::matmul(x, weight, bias), inputs, [inputs](const at::Tensor& gradient) {
      std::vector of_inputs{inputs[0].requires_grad() ? models::matmul(gradient, inputs[1].t()) : at::Tensor(),
                            models::matmul(inputs[0].t(), gradient)};
      if (inputs.size() > 2) of_inputs.push_back(gradient.sum(0));
      return of_inputs;
    });
  }
  return bias.defined() ? bias.addmm(x, weight) : x.mm(weight);
}

}  // namespace hearsay::models
