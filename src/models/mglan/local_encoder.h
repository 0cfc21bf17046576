#pragma once

#include "models/layers/linear.h"
#include "models/layers/text_convolution.h"
#include "models/mglan/config.h"
#include "models/model.h"

namespace hearsay::models::mglan {

/// Reads a story's source and replies into one vector.
class LocalEncoder {
 public:
  LocalEncoder(Parameters& parameters, const Config& config, int64_t word_width);

  at::Tensor operator()(const Batch& batch, std::span<const at::Tensor> rows) const;

 private:
  at::Tensor relate_replies(const Batch& batch, const at::Tensor& replies) const;
  at::Tensor fuse(const Batch& batch, const at::Tensor& sources, const at::Tensor& replies) const;

  int64_t heads_;
  double dropout_;
  TextConvolution source_filters_;
  TextConvolution reply_filters_;
  Linear queries_keys_values_;
  Linear attended_;
  Linear feed_in_;
  Linear feed_out_;
  Linear reply_out_;
  // The scoring network's first layer is in two halves, so that a source is projected once, not once a reply.
  Linear score_source_;
  Linear score_reply_;
  Linear score_;
  Linear gate_;
};

}  // namespace hearsay::models::mglan
