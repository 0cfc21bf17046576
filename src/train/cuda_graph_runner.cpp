#include "train/cuda_graph_runner.h"

#include <algorithm>
#include <print>
#include <ranges>

namespace hearsay::train {
namespace {

/// The second check catches a graph that has recorded the first batch's values as constants.
constexpr int kChecks = 2;

/// Atomic sums round differently each time, and that may tip a ReLU or a bf16 value.
bool agree(const at::Tensor& replayed, const at::Tensor& plain) {
  return replayed.sub(plain).norm().le(plain.norm().mul(0.02)).item<bool>();
}

void copy_to_front(const at::Tensor& buffer, const at::Tensor& rows) { buffer.narrow(0, 0, rows.size(0)).copy_(rows); }

}  // namespace

CudaGraphRunner::CudaGraphRunner(Pass pass, at::Tensor dense_gradients, Recorder recorder)
    : pass_(std::move(pass)), dense_(std::move(dense_gradients)), recorder_(std::move(recorder)) {}

Outcome CudaGraphRunner::run(const LocalBatch& batch, const Operands& operands) {
  if (*batch.shape != shape_) make_buffers(batch, operands);
  if (!packed_.is_same(batch.packed)) packed_.copy_(batch.packed);
  // Rows beyond these keep old values, which do no harm: the targets of padding are zero.
  for (const auto& [input, rows] : operands.rows) copy_to_front(buffers_.rows[input], rows);
  copy_to_front(buffers_.targets.zero_(), operands.targets);

  if (recorder_ && !launch_) record();
  if (!launch_) return pass_(buffers_);
  launch_();
  return checks_due_ > 0 ? verify() : recorded_;
}

void CudaGraphRunner::make_buffers(const LocalBatch& batch, const Operands& operands) {
  // Dropping a graph frees the cuBLAS workspace of its stream, so it must not outlive the recording of the next.
  recorded_ = {};
  launch_ = nullptr;
  shape_ = *batch.shape;
  packed_ = batch.packed;
  buffers_ = {operands.inputs, {}, operands.targets.new_empty({shape_.stories, operands.targets.size(1)})};
  for (const auto& [input, rows] : operands.rows)
    buffers_.rows[input] = rows.new_zeros({shape_.sizes.at(input), rows.size(1)});
}

void CudaGraphRunner::record() {
  try {
    launch_ = recorder_([this] { recorded_ = pass_(buffers_); });
    checks_due_ = kChecks;
  } catch (const c10::Error& error) {
    give_up(error.what_without_backtrace());
  } catch (const std::exception& error) {
    give_up(error.what());
  }
}

Outcome CudaGraphRunner::verify() {
  --checks_due_;
  const at::Tensor replayed = dense_.clone();
  Outcome plain = pass_(buffers_);
  // The trainer reports a loss that is not finite.
  if (!plain.loss.isfinite().item<bool>()) return plain;
  if (!agree(replayed, dense_) || !agree(recorded_.loss, plain.loss) ||
      !std::ranges::equal(std::views::values(recorded_.row_gradients), std::views::values(plain.row_gradients),
                          agree)) {
    give_up("its result differs from the plain pass's");
  }
  return plain;
}

void CudaGraphRunner::give_up(const std::string& reason) {
  // This may happen on any rank, and only the first prints notes.
  std::print(stderr, "warning: training without a CUDA graph: {}\n", reason);
  recorded_ = {};
  launch_ = nullptr;
  recorder_ = nullptr;
}

}  // namespace hearsay::train
