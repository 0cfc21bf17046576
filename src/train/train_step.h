#pragma once

#include <memory>
#include <vector>

#include "train/gradient_reducer.h"
#include "train/cuda_graph_runner.h"
#include "train/settings.h"

namespace hearsay::train {

/// The gradient of the rows of a table that a batch touched.
struct RowGradients {
  /// Distinct and in order.
  at::Tensor ids;
  at::Tensor values;
};

/// The result of a backward pass, over all ranks. The dense gradients are in the model's parameters.
struct Gradients {
  double loss = 0;
  /// By table; undefined for one that is not trained.
  std::vector<RowGradients> tables;
};

/// Runs a model on batches that are divided among ranks. Every call is collective.
class TrainStep {
 public:
  TrainStep(const models::Model& model, const models::Task& task, const Settings& settings);
  TrainStep(const TrainStep&) = delete;
  TrainStep& operator=(const TrainStep&) = delete;

  /// What a DataLoader should pad training batches to; null if it should not.
  models::PaddedShape* room() { return replay_ ? &room_ : nullptr; }

  /// The logits of the whole batch, on the CPU.
  at::Tensor forward(const LocalBatch& portion) const;
  /// The mean loss of the whole batch, and its gradients.
  Gradients backward(const LocalBatch& portion) const;

 private:
  std::vector<at::Tensor> look_up(const models::Batch& batch) const;
  at::Tensor targets_of(const LocalBatch& portion) const;
  Outcome pass(const Operands& operands) const;
  RowGradients sum_rows(size_t table, const models::Batch& batch, const std::vector<at::Tensor>& gradients) const;

  const models::Model& model_;
  const models::Task& task_;
  std::vector<models::TableUse> tables_;
  double label_smoothing_;
  std::vector<float> class_weights_;
  Precision precision_;
  std::unique_ptr<GradientReducer> sum_;
  models::PaddedShape room_;
  std::unique_ptr<CudaGraphRunner> replay_;
};

}  // namespace hearsay::train
