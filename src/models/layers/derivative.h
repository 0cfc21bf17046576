#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <vector>

namespace hearsay::models {

/// From the contiguous gradient of a result, those of its inputs. It is called at most once.
using Derivative = std::function<std::vector<at::Tensor>(const at::Tensor&)>;

/// Joins a result that was computed outside autograd to its inputs. `derivative` must not hold the result.
at::Tensor with_derivative(const at::Tensor& result, at::TensorList inputs, Derivative derivative);

}  // namespace hearsay::models
