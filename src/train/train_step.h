#pragma once

#include <memory>

#include "models/settings.h"
#include "train/cuda_graph_runner.h"
#include "train/gradient_reducer.h"
#include "train/row_exchange.h"
#include "train/settings.h"

namespace hearsay::train {

/// The gradient of the rows of a table that a step looked up.
struct RowGradients {
  /// Distinct and in order.
  at::Tensor ids;
  at::Tensor values;
};

/// The result of a step, summed over all ranks. The dense gradients are in the flat parameters.
struct Gradients {
  double loss = 0;
  /// By the name of each table that is trained.
  std::map<std::string, RowGradients> tables;
};

/// The forward and backward passes of a data-parallel step.
class TrainStep {
 public:
  TrainStep(const models::Model& model, const models::Task& task, const Settings& settings);
  TrainStep(const TrainStep&) = delete;
  TrainStep& operator=(const TrainStep&) = delete;

  const FlatParameters& parameters() const { return parameters_; }
  /// What a DataLoader should pad batches to; null if it should not.
  models::PaddedShape* padded_shape() { return graph_ ? &shape_ : nullptr; }

  /// Collective. The mean loss of the whole batch, and its gradients. If there is a `next` step, the next call must be
  /// for that one. `maybe_checkpoint` is called before anything changes.
  ///
  /// On several ranks a step takes four collectives: the hook's, which also checks the ranks' health; an exchange of
  /// table rows; the next step's ids, which nothing waits for until the end; and one all-reduce of all the gradients.
  Gradients run(const Step& step, const Step* next = nullptr, const checkpoint::Hook& maybe_checkpoint = [] {});

 private:
  /// What the ranks add up in one all-reduce. The others are views of `all`.
  struct Sums {
    at::Tensor all;
    /// Undefined if the dense gradients are summed where they lie.
    at::Tensor dense;
    at::Tensor loss;
    std::map<std::string, RowGradients> tables;
  };

  at::Tensor targets_of(const LocalBatch& batch, int64_t whole_batch) const;
  Outcome pass(const Operands& operands) const;
  Outcome run(const LocalBatch& batch, int64_t whole_batch, const RowExchange& rows);
  Sums make_sums(std::span<const TableIds> by_rank) const;
  /// Adds this rank's part of the step.
  void compute(const Step& step, const RowExchange& rows, Sums& sums);

  std::shared_ptr<models::Network> network_;
  const models::Task& task_;
  Settings settings_;
  std::vector<models::LookupTable> tables_;
  std::vector<float> class_weights_;
  /// Whether the network itself communicates with the other ranks.
  bool is_collective_;
  FlatParameters parameters_;
  GradientReducer reducer_;
  models::PaddedShape shape_;
  std::unique_ptr<CudaGraphRunner> graph_;
  /// Whether the dense gradients leave in buckets during the backward pass.
  bool overlaps_ = false;
  IdExchange ids_{tables_, task_.resources.group};
};

}  // namespace hearsay::train
