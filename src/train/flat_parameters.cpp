#include "train/flat_parameters.h"

#include <ATen/ops/zeros.h>

#include <set>

#include "base/error.h"

namespace hearsay::train {

FlatParameters::FlatParameters(const std::vector<models::ParameterGroup>& listed, at::Device device) {
  // Each tensor starts on a cache line.
  const auto padded = [](const at::Tensor& tensor) { return (tensor.numel() + 15) / 16 * 16; };
  std::set<const void*> seen;
  int64_t size = 0;
  for (const models::ParameterGroup& given : listed) {
    Group group{given, size};
    std::erase_if(group.parameters, [&](const at::Tensor& parameter) {
      return !parameter.requires_grad() || !seen.insert(parameter.unsafeGetTensorImpl()).second;
    });
    for (const at::Tensor& parameter : group.parameters) {
      if (parameter.scalar_type() != at::kFloat) throw Error("a network's trainable parameters must be float32");
      group.end = size += padded(parameter);
    }
    if (!group.parameters.empty()) groups.push_back(std::move(group));
  }
  values = at::zeros({size}, at::TensorOptions(at::kFloat).device(device));
  gradients = values.clone();
  for (const Group& group : groups) {
    for (int64_t first = group.begin; const at::Tensor& parameter : group.parameters) {
      parameter.set_data(values.narrow(0, first, parameter.numel()).view_as(parameter).copy_(parameter.detach()));
      parameter.mutable_grad() = gradients.narrow(0, first, parameter.numel()).view_as(parameter);
      first += padded(parameter);
    }
  }
}

}  // namespace hearsay::train
