#include "models/mglan/global_encoder.h"

#include <ATen/ops/elu.h>
#include <ATen/ops/leaky_relu.h>

#include "models/layers/dropout.h"
#include "models/mglan/news_graph.h"

namespace hearsay::models::mglan {
namespace {

Segments stories_of(const Batch& batch) { return {batch.inputs[kNodeOwners], batch.inputs[kStoryNodes].size(0)}; }

}  // namespace

GlobalEncoder::GlobalEncoder(Parameters& parameters, const Config& config, int64_t node_width)
    : slope_(config.graph_slope),
      dropout_(config.graph_dropout),
      first_(parameters, "graph1", node_width, config.graph_heads * config.graph_head_width, Linear::Bias::kWithout),
      second_(parameters, "graph2", config.graph_heads * config.graph_head_width, config.graph_width) {
  const int64_t heads = config.graph_heads;
  const int64_t width = config.graph_head_width;
  first_sender_ = parameters.add("graph1.sender", {heads, width}, glorot(heads, width));
  first_receiver_ = parameters.add("graph1.receiver", {heads, width}, glorot(heads, width));
  first_bias_ = parameters.add("graph1.bias", {heads * width}, 0);
  second_sides_ = parameters.add("graph2.sender_receiver", {config.graph_width, 2}, glorot(1, config.graph_width));
}

at::Tensor GlobalEncoder::attention(const Batch& batch, const at::Tensor& as_sender,
                                    const at::Tensor& as_receiver) const {
  const Segments stories = stories_of(batch);
  const at::Tensor logits = as_sender.add(stories.spread(as_receiver)).mul(batch.inputs[kNodeWeights]);
  return stories.softmax(at::leaky_relu(logits, slope_));
}

at::Tensor GlobalEncoder::operator()(const Batch& batch, const at::Tensor& features) const {
  const Segments stories = stories_of(batch);
  const at::Tensor& centres = batch.inputs[kStoryNodes];
  const Dropout dropout{batch.inputs[kNodeKeys], batch.training ? dropout_ : 0};

  const at::Tensor projected = first_(dropout(features, 0));
  const at::Tensor by_head = projected.view({projected.size(0), first_sender_.size(0), -1});
  const at::Tensor first_weights =
      attention(batch, by_head.mul(first_sender_).sum(2), by_head.index_select(0, centres).mul(first_receiver_).sum(2));
  const at::Tensor gathered = stories.sum(by_head.mul(dropout(first_weights, 1).unsqueeze(2)).flatten(1));
  const at::Tensor updated = projected.index_copy(0, centres, gathered.to(projected.scalar_type()));
  const at::Tensor hidden = dropout(at::elu(updated.add(first_bias_)), 2);

  // Only stories need the second layer's output, and it is linear: sum first, then project.
  const auto halves = hidden.mm(second_.weight().mm(second_sides_)).split(1, 1);
  const at::Tensor second_weights = attention(batch, halves[0], halves[1].index_select(0, centres));
  return second_(stories.sum(hidden.mul(dropout(second_weights, 3))));
}

}  // namespace hearsay::models::mglan
