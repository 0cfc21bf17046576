#pragma once

#include "models/batch.h"
#include "models/layers/dropout.h"
#include "models/layers/segments.h"
#include "models/layers/text_convolution.h"
#include "models/mglan/config.h"

namespace hearsay::models::mglan {

/// Reads a story's source and replies into one vector. Its layers are registered directly in the network, under the
/// names that saved models have.
class LocalEncoder {
 public:
  LocalEncoder(Layer& network, const Config& config, int64_t word_width) : heads_(config.reply_heads) {
    constexpr auto kNoBias = Linear::Bias::kWithout;
    const int64_t width = config.text_width();
    source_filters_ = network.add_layer<TextConvolution>("source", word_width, config.windows, config.filters);
    reply_filters_ = network.add_layer<TextConvolution>("reply", word_width, config.windows, config.filters);
    qkv_ = network.add_layer<Linear>("qkv", width, 3 * heads_ * config.reply_head_width, kNoBias);
    attended_ = network.add_layer<Linear>("attended", heads_ * config.reply_head_width, width, kNoBias);
    feed_in_ = network.add_layer<Linear>("feed_in", width, width);
    feed_out_ = network.add_layer<Linear>("feed_out", width, width);
    reply_out_ = network.add_layer<Linear>("reply_out", width, width);
    score_source_ = network.add_layer<Linear>("score_source", width, width);
    score_reply_ = network.add_layer<Linear>("score_reply", width, width, kNoBias);
    score_ = network.add_layer<Linear>("score", width, 1, kNoBias);
    gate_ = network.add_layer<Linear>("gate", 4 * width, 1);
    gate_->bias.detach().fill_(config.gate_bias);
  }

  at::Tensor forward(const Batch& batch, double dropout) const {
    at::Tensor stories = source_filters_->forward({batch.at("source_words"), batch.at("source_tokens")});
    stories = Dropout{batch.at("story_keys"), dropout}(stories, 0);
    if (batch.at("reply_tokens").size(0) > 0) {
      const at::Tensor replies = reply_filters_->forward({batch.at("reply_words"), batch.at("reply_tokens")});
      stories = fuse(batch, stories, relate_replies(batch, Dropout{batch.at("reply_keys"), dropout}(replies, 0)));
    }
    return repeated(stories, batch, "story_texts");
  }

 private:
  /// Gives back the rows that collate() left out as repeats.
  static at::Tensor repeated(const at::Tensor& rows, const Batch& batch, const char* places) {
    return batch.contains(places) ? rows.index_select(0, batch.at(places)) : rows;
  }

  /// Self-attention among a story's replies. Only the attention itself is padded: every linear layer gets packed rows.
  at::Tensor relate_replies(const Batch& batch, const at::Tensor& replies) const {
    const at::Tensor& slots = batch.at("reply_slots");
    const at::Tensor& taken = batch.at("slot_taken");
    const at::Tensor packed = repeated(qkv_->forward(replies), batch, "reply_texts");
    const auto qkv = packed.new_zeros({taken.numel(), packed.size(1)})
                         .index_copy_(0, slots, packed)
                         .view({taken.size(0), taken.size(1), 3, heads_, -1})
                         .permute({2, 0, 3, 1, 4})
                         .unbind();
    const at::Tensor weights = qkv[0]
                                   .matmul(qkv[1].transpose(2, 3))
                                   .div(std::sqrt(qkv[0].size(3)))
                                   .masked_fill(taken.logical_not().unsqueeze(1).unsqueeze(1), -1e30)
                                   .softmax(3);
    const at::Tensor mixed = weights.matmul(qkv[2]).transpose(1, 2).reshape({taken.numel(), -1}).index_select(0, slots);
    const at::Tensor attended = repeated(replies, batch, "reply_texts") + attended_->forward(mixed);
    return attended + feed_out_->forward(feed_in_->forward(attended).relu());
  }

  /// The source attends to its replies, and a gate mixes the two. A story with no replies keeps its source's vector.
  at::Tensor fuse(const Batch& batch, const at::Tensor& sources, const at::Tensor& replies) const {
    const Segments stories{batch.at("reply_owners"), sources.size(0)};
    // The replies' last layer is linear and their weights sum to 1, so it can follow the weighted sum. For the scores
    // it joins the next layer, once there are enough replies to pay for the product of the two.
    const auto project = [&](const at::Tensor& rows) { return score_reply_->forward(rows); };
    const at::Tensor of_replies =
        replies.size(0) > replies.size(1) + sources.size(0)
            ? affine(replies, project(reply_out_->weight), project(reply_out_->bias.unsqueeze(0)).squeeze(0))
            : project(reply_out_->forward(replies));
    const at::Tensor hidden = of_replies.add(stories.broadcast(score_source_->forward(sources)));
    const at::Tensor summary =
        reply_out_->forward(stories.sum(replies * stories.softmax(score_->forward(hidden.relu()))));
    const at::Tensor difference = sources - summary;
    const at::Tensor gate = gate_->forward(at::cat({sources, summary, sources * summary, difference}, 1)).sigmoid();
    return summary.addcmul(gate, difference).where(batch.at("slot_taken").narrow(1, 0, 1), sources);
  }

  int64_t heads_;
  std::shared_ptr<TextConvolution> source_filters_, reply_filters_;
  std::shared_ptr<Linear> qkv_, attended_, feed_in_, feed_out_, reply_out_;
  // The scoring network's first layer is in two halves, so that a source is projected once, not once a reply.
  std::shared_ptr<Linear> score_source_, score_reply_, score_, gate_;
};

}  // namespace hearsay::models::mglan
