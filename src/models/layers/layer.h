#pragma once

#include <torch/nn/module.h>

#include <memory>
#include <string>

#include "base/files.h"
#include "base/random.h"
#include "base/tensors.h"

namespace hearsay::models {

/// A module whose parameters' first values follow from the seed and their names alone. So they are the same on any
/// device and any release of LibTorch, and adding a layer leaves the others as they were.
class Layer : public torch::nn::Module {
 public:
  struct Scope {
    int64_t seed = 0;
    /// The layer's name within the network, and a dot.
    std::string prefix;
  };

  explicit Layer(Scope scope) : scope_(std::move(scope)) {}

  /// Registers a parameter that is uniform in ±bound.
  at::Tensor add_parameter(const std::string& name, at::IntArrayRef shape, double bound) {
    const at::Tensor tensor = at::empty(shape, at::kFloat);
    base::Random random = base::Random(scope_.seed, base::Purpose::kWeights).keyed(base::hash(scope_.prefix + name));
    for (float& value : base::elements<float>(tensor)) value = static_cast<float>(bound * (2 * random.uniform() - 1));
    return register_parameter(name, tensor);
  }

  /// Makes a T from its scope and these arguments, and registers it.
  template <class T>
  std::shared_ptr<T> add_layer(const std::string& name, auto&&... arguments) {
    return register_module(name, std::make_shared<T>(Scope{scope_.seed, scope_.prefix + name + "."}, arguments...));
  }

 private:
  Scope scope_;
};

}  // namespace hearsay::models
