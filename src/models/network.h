#pragma once

#include <vector>

#include "checkpoint/state_dict.h"
#include "models/batch.h"
#include "models/layers/layer.h"
#include "models/parameter_group.h"

namespace hearsay::models {

/// A torch::nn::Module that gives a batch's logits. It knows nothing of ranks, optimisers or checkpoints, which the
/// training loop applies from outside. A parameter that does not require a gradient is frozen.
class Network : public Layer {
 public:
  /// The seed is only for add_parameter() and add_layer(). LibTorch's own generator has been seeded already.
  explicit Network(int64_t seed = 0) : Layer({seed}) {}

  /// [stories, classes]. In evaluation mode, several threads may call it at once.
  virtual at::Tensor forward(const Batch& batch) = 0;
  /// Cross-entropy, by default. `targets` is [stories, classes], with label smoothing and class weights, and is divided
  /// by the size of the whole batch so that the ranks' losses add up. Weigh any further term for each story by
  /// `targets.sum(1)`.
  virtual at::Tensor loss(const Batch& batch, const at::Tensor& targets) {
    return forward(batch).log_softmax(1, at::kFloat).flatten().dot(targets.flatten()).neg();
  }
  /// A parameter that is in no group takes the run's learning rate and weight decay.
  virtual std::vector<ParameterGroup> parameter_groups() const { return {}; }

  /// The parameters and the buffers.
  checkpoint::StateDict state_dict() const {
    checkpoint::StateDict state;
    for (const auto& entry : named_parameters()) state.set("parameters/" + entry.key(), entry.value());
    for (const auto& entry : named_buffers()) state.set("buffers/" + entry.key(), entry.value());
    return state;
  }

  void load_state_dict(const checkpoint::StateDict& state) {
    for (const auto& entry : named_parameters()) state.copy_to("parameters/" + entry.key(), entry.value());
    for (const auto& entry : named_buffers()) state.copy_to("buffers/" + entry.key(), entry.value());
  }
};

}  // namespace hearsay::models
