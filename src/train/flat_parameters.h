#pragma once

#include <vector>

#include "models/parameter_group.h"

namespace hearsay::train {

/// A network's trainable parameters, moved into one flat buffer. So are their gradients, and a step then needs one
/// all-reduce, and one optimiser kernel for each group.
struct FlatParameters {
  struct Group : models::ParameterGroup {
    /// Its part of the buffers.
    int64_t begin = 0;
    int64_t end = 0;
  };

  /// Frozen parameters are left out. One that is listed more than once belongs to its first group.
  FlatParameters(const std::vector<models::ParameterGroup>& listed, at::Device device);

  std::vector<Group> groups;
  at::Tensor values;
  /// The backward pass adds to it.
  at::Tensor gradients;
};

}  // namespace hearsay::train
