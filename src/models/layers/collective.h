#pragma once

#include <torch/nn/module.h>

#include "base/tensors.h"
#include "dist/group.h"
#include "models/layers/derivative.h"

namespace hearsay::models {

/// Joins all ranks' rows in order of rank, and sends each rank the gradient of its own. In evaluation mode it returns
/// its input, since a prediction must not depend on other stories.
///
/// A network that holds one takes every training step on every rank, so it must accept a batch of no stories.
class AllGather : public torch::nn::Module {
 public:
  explicit AllGather(dist::Group group) : group_(std::move(group)) {}

  at::Tensor forward(const at::Tensor& rows) const {
    if (!is_training() || group_.size() == 1) return rows;
    const at::Tensor counts = group_.all_gather(base::to_tensor(std::vector{rows.size(0)}));
    const auto first = counts.narrow(0, 0, group_.rank()).sum().item<int64_t>();
    const at::Tensor own = rows.to(rows.scalar_type() == at::kDouble ? at::kDouble : at::kFloat).contiguous();
    return with_derivative(group_.all_gather(own.detach()), own,
                           [group = group_, first, count = rows.size(0)](const at::Tensor& gradient) {
                             const at::Tensor sum = gradient.clone();
                             group.all_reduce(sum);
                             return std::vector{sum.narrow(0, first, count)};
                           });
  }

 private:
  dist::Group group_;
};

/// torch::nn::BatchNorm1d for [rows, features], with the statistics of all ranks' rows. So the number of ranks does not
/// change the result.
class SyncBatchNorm : public torch::nn::Module {
 public:
  SyncBatchNorm(int64_t features, const dist::Group& group)
      : weight(register_parameter("weight", at::ones({features}))),
        bias(register_parameter("bias", at::zeros({features}))),
        running_mean(register_buffer("running_mean", at::zeros({features}))),
        running_var(register_buffer("running_var", at::ones({features}))),
        gather_(register_module("gather", std::make_shared<AllGather>(group))) {}

  at::Tensor forward(const at::Tensor& x) const {
    if (!is_training()) return normalise(x, running_mean, running_var);
    // Doubles keep the digits that the difference of two large sums would lose.
    const at::Tensor wide = x.to(at::kDouble);
    const at::Tensor own = at::stack({at::ones_like(wide).sum(0), wide.sum(0), wide.square().sum(0)});
    const auto sums = gather_->forward(own.unsqueeze(0)).sum(0).unbind();
    const at::Tensor count = sums[0].clamp_min(1);
    const at::Tensor mean = sums[1] / count;
    const at::Tensor variance = (sums[2] / count - mean.square()).clamp_min(0);
    running_mean.lerp_(mean.detach().to(at::kFloat), kMomentum);
    running_var.lerp_((variance * count / (count - 1).clamp_min(1)).detach().to(at::kFloat), kMomentum);
    return normalise(x, mean.to(at::kFloat), variance.to(at::kFloat));
  }

  at::Tensor weight;
  at::Tensor bias;
  at::Tensor running_mean;
  at::Tensor running_var;

 private:
  static constexpr double kMomentum = 0.1;

  at::Tensor normalise(const at::Tensor& x, const at::Tensor& mean, const at::Tensor& variance) const {
    return (x - mean) * (variance + 1e-5).rsqrt() * weight + bias;
  }

  std::shared_ptr<AllGather> gather_;
};

}  // namespace hearsay::models
