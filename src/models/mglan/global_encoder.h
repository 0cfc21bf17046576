#pragma once

#include "models/batch.h"
#include "models/layers/dropout.h"
#include "models/layers/linear.h"
#include "models/layers/segments.h"
#include "models/mglan/config.h"

namespace hearsay::models::mglan {

/// Two layers of graph attention over a batch's news graphs. Edges run from user to story, and every node has a
/// self-loop, so a user attends only to itself.
class GlobalEncoder {
 public:
  GlobalEncoder(Layer& network, const Config& config, int64_t node_width) : slope_(config.graph_slope) {
    const int64_t heads = config.graph_heads;
    const int64_t width = config.graph_head_width;
    first_ = network.add_layer<Linear>("graph1", node_width, heads * width, Linear::Bias::kWithout);
    second_ = network.add_layer<Linear>("graph2", heads * width, config.graph_width);
    first_sender_ = first_->add_parameter("sender", {heads, width}, glorot(heads, width));
    first_receiver_ = first_->add_parameter("receiver", {heads, width}, glorot(heads, width));
    first_bias_ = first_->add_parameter("bias", {heads * width}, 0);
    second_sides_ = second_->add_parameter("sender_receiver", {config.graph_width, 2}, glorot(1, config.graph_width));
  }

  at::Tensor forward(const Batch& batch, const at::Tensor& features, double dropout_rate) const {
    const at::Tensor& centres = batch.at("story_nodes");
    const Segments stories{batch.at("node_owners"), centres.size(0)};
    const Dropout dropout{batch.at("node_keys"), dropout_rate};
    // The weight of each node's edge to its story, from the halves of the logit: [nodes, heads] and [stories, heads].
    const auto attention = [&](const at::Tensor& as_sender, const at::Tensor& as_receiver) {
      const at::Tensor logits = (as_sender + stories.broadcast(as_receiver)) * batch.at("node_weights");
      return stories.softmax(at::leaky_relu(logits, slope_));
    };

    const at::Tensor projected = first_->forward(dropout(features, 0));
    const at::Tensor by_head = projected.view({projected.size(0), first_sender_.size(0), -1});
    const at::Tensor first_weights =
        attention(by_head.mul(first_sender_).sum(2), by_head.index_select(0, centres).mul(first_receiver_).sum(2));
    const at::Tensor gathered = stories.sum(by_head.mul(dropout(first_weights, 1).unsqueeze(2)).flatten(1));
    const at::Tensor updated = projected.index_copy(0, centres, gathered.to(projected.scalar_type()));
    const at::Tensor hidden = dropout(at::elu(updated + first_bias_), 2);

    // Only stories need the second layer's output, and it is linear, so the sum comes before the projection.
    const auto halves = hidden.mm(second_->weight.mm(second_sides_)).split(1, 1);
    const at::Tensor second_weights = attention(halves[0], halves[1].index_select(0, centres));
    return second_->forward(stories.sum(hidden * dropout(second_weights, 3)));
  }

 private:
  double slope_;
  std::shared_ptr<Linear> first_, second_;
  at::Tensor first_sender_, first_receiver_, first_bias_, second_sides_;
};

}  // namespace hearsay::models::mglan
