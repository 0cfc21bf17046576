#include "models/layers/mean_attention.h"

#include <ATen/Parallel.h>
#include <ATen/ops/arange.h>

#include <cmath>

#include "models/layers/attention_kernels.h"
#include "models/layers/derivative.h"

namespace hearsay::models {
namespace {

float* row(const at::Tensor& tensor, int64_t index) { return tensor.data_ptr<float>() + index * tensor.stride(0); }

void for_each_story(int64_t stories, const std::function<void(int64_t)>& work) {
  at::parallel_for(0, stories, 8, [&](int64_t begin, int64_t end) {
    for (int64_t story = begin; story < end; ++story) work(story);
  });
}

}  // namespace

at::Tensor MeanAttention::on_any_device() const {
  const int64_t width = queries.size(2);
  const auto parts = keys_values.split_with_sizes({width, keys_values.size(2) - width}, 2);
  const at::Tensor empty = at::arange(keys_values.size(1), taken.options()).ge(taken.view({-1, 1, 1}));
  const at::Tensor weights = queries.permute({0, 3, 1, 2})
                                 .matmul(parts[0].permute({0, 3, 2, 1}))
                                 .div(std::sqrt(width))
                                 .masked_fill(empty.unsqueeze(1), -1e30)
                                 .softmax(3)
                                 .mean(2)
                                 .masked_fill(empty, 0);
  return weights.transpose(1, 2).unsqueeze(2).mul(parts[1]).sum(1);
}

at::Tensor MeanAttention::on_cpu() const {
  const at::Tensor asking = queries.to(at::kFloat).contiguous();
  const at::Tensor slots = keys_values.to(at::kFloat).contiguous();
  const int64_t stories = asking.size(0);
  const int64_t heads = asking.size(3);
  const int64_t value_width = slots.size(2) - asking.size(2);
  const at::Tensor weights = asking.new_empty({stories, asking.size(1) + 1, slots.size(1), heads});
  const auto of = [=, counts = taken.contiguous()](int64_t story) {
    return Attention{asking.size(1),
                     counts.const_data_ptr<int64_t>()[story],
                     asking.size(2),
                     value_width,
                     heads,
                     row(asking, story),
                     row(slots, story),
                     row(weights, story)};
  };
  const at::Tensor result = asking.new_empty({stories, value_width, heads});
  for_each_story(stories, [&](int64_t story) { attend(of(story), row(result, story)); });

  return with_derivative(result, {asking, slots}, [=](const at::Tensor& of_result) {
    std::vector gradients{asking.new_empty(asking.sizes()), slots.new_zeros(slots.sizes())};
    for_each_story(stories, [&](int64_t story) {
      back_through_attention(of(story), row(of_result, story), row(gradients[0], story), row(gradients[1], story));
    });
    return gradients;
  });
}

}  // namespace hearsay::models
