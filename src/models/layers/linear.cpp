#include "models/layers/linear.h"

#include <ATen/autocast_mode.h>
#include <torch/csrc/autograd/custom_function.h>

#include <cmath>

#include "models/layers/product.h"

namespace hearsay::models {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

struct Affine : torch::autograd::Function<Affine> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& weight,
                            const std::optional<at::Tensor>& bias) {
    context->save_for_backward({x, weight, bias.value_or(at::Tensor())});
    return product(x, weight, bias.value_or(at::Tensor()));
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    return {context->needs_input_grad(0) ? product(gradients[0], saved[1].t()) : at::Tensor(),
            product(saved[0].t(), gradients[0]), saved[2].defined() ? gradients[0].sum(0) : at::Tensor()};
  }
};

}  // namespace

double glorot(int64_t in, int64_t out) { return std::sqrt(6 / static_cast<double>(in + out)); }

Linear::Linear(Parameters& parameters, const std::string& name, int64_t in, int64_t out, Bias bias)
    : weight_(parameters.add(name + ".weight", {in, out}, glorot(in, out))) {
  if (bias == Bias::kWith) bias_ = parameters.add(name + ".bias", {out}, 0);
}

at::Tensor Linear::operator()(const at::Tensor& x) const {
  // Other devices, and autocast, have LibTorch's product.
  if (x.is_cpu() && !at::autocast::is_autocast_enabled(at::kCPU)) {
    return Affine::apply(x, weight_, bias_.defined() ? std::optional(bias_) : std::nullopt);
  }
  return bias_.defined() ? bias_.addmm(x, weight_) : x.mm(weight_);
}

}  // namespace hearsay::models
