#pragma once

#include <functional>

#include "train/data_loader.h"

namespace hearsay::train {

/// All that a forward and backward pass reads, on the device.
struct Operands {
  models::Batch inputs;
  /// For each input of ids, the rows that were looked up.
  models::Tensors rows;
  /// [stories, classes].
  at::Tensor targets;
};

/// What the pass gives, besides the dense gradients.
struct Outcome {
  at::Tensor loss;
  /// Of those rows that have any.
  models::Tensors row_gradients;
};

/// Runs passes on padded batches from one CUDA graph, since launching a small batch's kernels takes longer than they
/// do. It records the graph again whenever the padded shape grows, and checks each against the plain pass on two
/// batches. After a failure, and on the CPU, it makes the plain pass on the same buffers.
class CudaGraphRunner {
 public:
  /// It sets the dense gradients afresh.
  using Pass = std::function<Outcome(const Operands&)>;
  /// As base::gpu::record().
  using Recorder = std::function<std::function<void()>(const std::function<void()>&)>;

  CudaGraphRunner(Pass pass, at::Tensor dense_gradients, Recorder recorder);
  CudaGraphRunner(const CudaGraphRunner&) = delete;
  CudaGraphRunner& operator=(const CudaGraphRunner&) = delete;

  /// The batch is padded, but the operands' rows and targets are not. The outcome lasts until the next call.
  Outcome run(const LocalBatch& batch, const Operands& operands);

 private:
  void make_buffers(const LocalBatch& batch, const Operands& operands);
  void record();
  /// Compares the graph's result with the plain pass's, and returns the latter.
  Outcome verify();
  void give_up(const std::string& reason);

  Pass pass_;
  at::Tensor dense_;
  /// Empty after a failure.
  Recorder recorder_;
  models::PaddedShape shape_;
  /// What the graph reads and writes.
  at::Tensor packed_;
  Operands buffers_;
  Outcome recorded_;
  std::function<void()> launch_;
  int checks_due_ = 0;
};

}  // namespace hearsay::train
