#pragma once

#include <string>
#include <vector>

#include "train/train_step.h"

namespace hearsay::train {

/// Adam, or SGD with momentum. A table's rows move only when a batch touches them, and their moments are sharded as
/// the table is.
class Optimiser {
 public:
  Optimiser(const models::Model& model, const Settings& settings);

  void step(const Gradients& gradients, double rate);
  void persist(checkpoint::Archive& archive);

 private:
  struct TableState {
    size_t index;
    models::TableUse use;
    std::vector<embed::Table> moments;
  };

  /// `state` is the values, and then their moments.
  void update(const std::vector<at::Tensor>& state, const at::Tensor& gradients, double rate) const;
  /// Adam on some rows of a table on the CPU, where copying them out and back would cost more than the step.
  void update_rows(const std::vector<at::Tensor>& state, const at::Tensor& places, const at::Tensor& gradients,
                   double rate) const;

  const models::Parameters& parameters_;
  Settings settings_;
  /// How many steps have been taken.
  at::Tensor steps_;
  std::vector<at::Tensor> dense_;
  std::vector<TableState> tables_;
};

}  // namespace hearsay::train
