#include "models/parameters.h"

#include "base/tensors.h"

namespace hearsay::models {

at::Tensor Parameters::add(const std::string& name, at::IntArrayRef shape, double bound) {
  const at::Tensor tensor = at::empty(shape, at::kFloat);
  base::Random random = random_.keyed(base::hash(name));
  for (float& value : base::elements<float>(tensor)) value = static_cast<float>(bound * (2 * random.uniform() - 1));
  return named_.emplace_back(name, tensor.to(device_).requires_grad_()).second;
}

void Parameters::seal() {
  // Each tensor starts on a cache line.
  const auto padded = [](const at::Tensor& tensor) { return (tensor.numel() + 15) / 16 * 16; };
  int64_t size = 0;
  for (const auto& [name, tensor] : named_) size += padded(tensor);
  values_ = at::empty({size}, at::TensorOptions(at::kFloat).device(device_)).zero_();
  gradients_ = values_.clone();
  int64_t first = 0;
  for (const auto& [name, tensor] : named_) {
    tensor.set_data(values_.narrow(0, first, tensor.numel()).view_as(tensor).copy_(tensor.detach()));
    tensor.mutable_grad() = gradients_.narrow(0, first, tensor.numel()).view_as(tensor);
    first += padded(tensor);
  }
}

void Parameters::persist(checkpoint::Archive& archive) const {
  for (const auto& [name, tensor] : named_) archive.tensor("parameters/" + name, tensor.detach());
}

}  // namespace hearsay::models
