#include "train/gradient_reducer.h"

#include <torch/csrc/autograd/function_hook.h>
#include <torch/csrc/autograd/variable.h>

#include <ranges>

namespace hearsay::train {
namespace {

/// This kind of hook belongs to the tensor. One on its AccumulateGrad node would tie that node to the present stream,
/// and a CUDA graph is captured on another.
struct AfterGradient : torch::autograd::PostAccumulateGradHook {
  explicit AfterGradient(std::function<void()> then) : call(std::move(then)) {}
  void operator()(const at::Tensor& /*parameter*/) override { call(); }

  std::function<void()> call;
};

}  // namespace

GradientReducer::GradientReducer(const FlatParameters& parameters, dist::Group group, int64_t bucket_bytes)
    : group_(std::move(group)) {
  for (const FlatParameters::Group& own : parameters.groups) parameters_.append_range(own.parameters);
  const at::Tensor& all = parameters.gradients;
  int64_t end = all.numel();
  int members = 0;
  for (const at::Tensor& parameter : parameters_ | std::views::reverse) {
    torch::autograd::impl::set_post_acc_grad_hooks(
        parameter, std::make_unique<AfterGradient>([this, bucket = buckets_.size()] { arrive(bucket); }));
    ++members;
    const int64_t begin = parameter.grad().storage_offset();
    if (begin > 0 && (end - begin) * all.element_size() < bucket_bytes) continue;
    buckets_.push_back({all.slice(0, begin, end), std::exchange(members, 0)});
    end = begin;
  }
}

GradientReducer::~GradientReducer() {
  for (const at::Tensor& parameter : parameters_) torch::autograd::impl::set_post_acc_grad_hooks(parameter, {});
}

void GradientReducer::send_next() { sent_.push_back(group_.begin_all_reduce(buckets_[sent_.size()].gradients)); }

void GradientReducer::arrive(size_t bucket) {
  if (!listening_) return;
  --buckets_[bucket].missing;
  while (sent_.size() < buckets_.size() && buckets_[sent_.size()].missing == 0) send_next();
}

void GradientReducer::during(const std::function<void()>& backward) {
  for (Bucket& bucket : buckets_) bucket.missing = bucket.parameters;
  const auto finish = [&] {
    listening_ = false;
    for (const auto& wait : std::exchange(sent_, {})) wait();
  };
  listening_ = true;
  try {
    backward();
    while (sent_.size() < buckets_.size()) send_next();
  } catch (const std::exception&) {
    // Every rank has begun these sums, and MPI would go on writing to gradients that the unwinding frees.
    finish();
    throw;
  }
  finish();
}

}  // namespace hearsay::train
