#pragma once

#include <optional>
#include <vector>

#include "train/passes.h"

namespace hearsay::train {

/// Adam. A table's rows move only when a batch touches them, and their moments are sharded as the table is.
class Adam {
 public:
  Adam(const models::Model& model, double weight_decay);

  void step(const Gradients& gradients, double rate);
  void persist(checkpoint::Archive& archive);

 private:
  struct TableState {
    size_t index;
    models::TableUse use;
    embed::Table first;
    embed::Table second;
  };

  void update(const at::Tensor& values, const at::Tensor& gradients, const at::Tensor& first, const at::Tensor& second,
              double rate) const;

  const models::Parameters& parameters_;
  double weight_decay_;
  /// How many steps have been taken.
  at::Tensor steps_;
  at::Tensor first_;
  at::Tensor second_;
  std::vector<TableState> tables_;
};

}  // namespace hearsay::train
