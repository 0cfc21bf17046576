#include "train/cuda_graph_runner.h"

#include <algorithm>
#include <print>

namespace hearsay::train {
namespace {

/// The second batch shows up a graph that has taken the first one's values for constants.
constexpr int kChecks = 2;

/// Atomic sums round differently each time, and that may tip a ReLU or a bf16 value.
bool agree(const at::Tensor& replayed, const at::Tensor& plain) {
  if (!plain.defined() || !replayed.defined()) return plain.defined() == replayed.defined();
  return replayed.sub(plain).norm().le(plain.norm().mul(0.02)).item<bool>();
}

void copy_to_front(const at::Tensor& buffer, const at::Tensor& rows) { buffer.narrow(0, 0, rows.size(0)).copy_(rows); }

}  // namespace

CudaGraphRunner::CudaGraphRunner(Pass pass, at::Tensor dense_gradients, Recorder recorder)
    : pass_(std::move(pass)), dense_(std::move(dense_gradients)), recorder_(std::move(recorder)) {}

Outcome CudaGraphRunner::run(const LocalBatch& portion, const Operands& operands) {
  if (*portion.room != room_) make_buffers(portion, operands);
  if (!packed_.is_same(portion.packed)) packed_.copy_(portion.packed);
  // Rows beyond these keep old values, which do no harm: the targets of padding are zero.
  for (size_t i = 0; i < operands.rows.size(); ++i) copy_to_front(buffers_.rows[i], operands.rows[i]);
  copy_to_front(buffers_.targets.zero_(), operands.targets);

  if (recorder_ && !launch_) record();
  if (!launch_) return pass_(buffers_);
  launch_();
  return checks_due_ > 0 ? verify() : recorded_;
}

void CudaGraphRunner::make_buffers(const LocalBatch& portion, const Operands& operands) {
  // Dropping a graph frees the cuBLAS workspace of its stream, so it must not outlive the recording of the next.
  recorded_ = {};
  launch_ = nullptr;
  room_ = *portion.room;
  packed_ = portion.packed;
  buffers_ = {operands.batch, {}, operands.targets.new_empty({room_.stories, operands.targets.size(1)})};
  for (size_t i = 0; i < operands.rows.size(); ++i) {
    buffers_.rows.push_back(operands.rows[i].new_zeros({room_.rows[i], operands.rows[i].size(1)}));
  }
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
  // A loss that is not finite is the loop's to report.
  if (!plain.loss.isfinite().item<bool>()) return plain;
  if (!agree(replayed, dense_) || !agree(recorded_.loss, plain.loss) ||
      !std::ranges::equal(recorded_.row_gradients, plain.row_gradients, agree)) {
    give_up("its result differs from the plain pass's");
  }
  return plain;
}

void CudaGraphRunner::give_up(const std::string& reason) {
  // Any rank may be the one, so this is not a note.
  std::print(stderr, "warning: training without a CUDA graph: {}\n", reason);
  recorded_ = {};
  launch_ = nullptr;
  recorder_ = nullptr;
}

}  // namespace hearsay::train
