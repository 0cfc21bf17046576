#pragma once

#include "train/train_step.h"

namespace hearsay::train {

/// Adam, AdamW, or SGD with momentum. As in torch.optim.SparseAdam, a table's rows move only when a step looks them up.
/// Their moments are sharded as the table is.
class Optimiser {
 public:
  /// The parameters must outlive it.
  Optimiser(const FlatParameters& parameters, const std::vector<models::LookupTable>& tables, const Settings& settings);

  /// Clips the gradients, if the settings say so, and updates the weights.
  void step(const Gradients& gradients, double rate);

  checkpoint::StateDict state_dict() const;
  void load_state_dict(const checkpoint::StateDict& state);

 private:
  void clip(const Gradients& gradients) const;
  /// `state` is the values, and then their moments.
  void update(const std::vector<at::Tensor>& state, const at::Tensor& gradients, double rate, double decay) const;
  void update_table(const std::vector<embed::Table>& state, const RowGradients& gradients, double rate) const;
  /// Calls `visit(name, tensor or shard)` for all that a checkpoint holds.
  void for_each_state(const auto& visit) const;

  const FlatParameters& parameters_;
  Settings settings_;
  /// How many steps have been taken.
  at::Tensor steps_;
  // The values and then their moments: of the flat parameters, and of each trained table by its name.
  std::vector<at::Tensor> dense_;
  std::map<std::string, std::vector<embed::Table>> tables_;
};

}  // namespace hearsay::train
