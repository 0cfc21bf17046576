#include "models/layers/derivative.h"

#include <torch/csrc/autograd/custom_function.h>

namespace hearsay::models {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

struct Step : torch::CustomClassHolder {
  at::Tensor result;
  Derivative derivative;
};

struct Joined : torch::autograd::Function<Joined> {
  static at::Tensor forward(AutogradContext* context, at::TensorList /*inputs*/, const c10::intrusive_ptr<Step>& step) {
    context->saved_data["step"] = c10::IValue::make_capsule(step);
    return std::move(step->result);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto step = c10::static_intrusive_pointer_cast<Step>(context->saved_data["step"].toCapsule());
    variable_list of_inputs = std::exchange(step->derivative, {})(gradients[0].contiguous());
    of_inputs.emplace_back();
    return of_inputs;
  }
};

}  // namespace

at::Tensor with_derivative(const at::Tensor& result, at::TensorList inputs, Derivative derivative) {
  const auto step = c10::make_intrusive<Step>();
  step->result = result;
  step->derivative = std::move(derivative);
  return Joined::apply(inputs, step);
}

}  // namespace hearsay::models
