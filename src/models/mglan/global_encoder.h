#pragma once

#include "models/layers/linear.h"
#include "models/layers/segments.h"
#include "models/mglan/config.h"
#include "models/model.h"

namespace hearsay::models::mglan {

/// Two layers of graph attention over a batch's news graphs. Edges run from user to story, and every node has a loop,
/// so a user attends only to itself.
class GlobalEncoder {
 public:
  GlobalEncoder(Parameters& parameters, const Config& config, int64_t node_width);

  at::Tensor operator()(const Batch& batch, const at::Tensor& features) const;

 private:
  /// The weight of each node's edge to its story, from the halves of the logit: [nodes, heads] and [stories, heads].
  at::Tensor attention(const Batch& batch, const at::Tensor& as_sender, const at::Tensor& as_receiver) const;

  double slope_;
  double dropout_;
  Linear first_;
  at::Tensor first_sender_;
  at::Tensor first_receiver_;
  at::Tensor first_bias_;
  Linear second_;
  at::Tensor second_sides_;
};

}  // namespace hearsay::models::mglan
