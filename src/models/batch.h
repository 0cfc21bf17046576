#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <optional>
#include <span>
#include <string>

#include "base/random.h"

namespace hearsay::models {

/// Tensors by name.
struct Tensors : std::map<std::string, at::Tensor, std::less<>> {
  using map::map;
  /// Throws an Error that lists the names, if there is no such tensor.
  const at::Tensor& at(std::string_view name) const;
};

/// One story as a network reads it, on the CPU.
using Record = Tensors;
/// The inputs of a network. They are collated on the CPU, and reach forward() on its device.
using Batch = Tensors;

/// A story in a batch.
struct Example {
  const Record* record;
  /// Present only in training. It is keyed by seed, step and story, so its draws do not depend on the batch.
  std::optional<base::Random> noise;
};

/// Stacks the tensor of that name from each record. One whose first dimension is short is padded with zeros.
at::Tensor stack(std::span<const Example> examples, std::string_view name);
/// A random int64 for each story, for Dropout.
at::Tensor story_keys(std::span<const Example> examples);

/// The sizes to which batches are padded, so that a CUDA graph can replay them. They only grow, so that after a few
/// steps every batch has the same shape.
struct PaddedShape {
  /// Grows a size to hold `needed`, with a quarter to spare so that it seldom grows again, and returns it.
  int64_t fit(const std::string& name, int64_t needed);
  bool operator==(const PaddedShape&) const = default;

  int64_t stories = 0;
  /// The featuriser's own sizes. An input of ids must have one under its name: forward() gets that many rows.
  std::map<std::string, int64_t> sizes;
};

/// Adds rows of `filler` to a tensor, to make `rows`.
void extend(at::Tensor& tensor, int64_t rows, int64_t filler = 0);

}  // namespace hearsay::models
