#include "models/mglan/local_encoder.h"

#include <ATen/ops/cat.h>

#include <cmath>

#include "models/layers/dropout.h"
#include "models/layers/segments.h"
#include "models/mglan/news_graph.h"

namespace hearsay::models::mglan {

constexpr auto kNoBias = Linear::Bias::kWithout;

LocalEncoder::LocalEncoder(Parameters& parameters, const Config& config, int64_t word_width)
    : heads_(config.reply_heads),
      dropout_(config.dropout),
      source_filters_(parameters, "source", word_width, config.windows, config.filters),
      reply_filters_(parameters, "reply", word_width, config.windows, config.filters),
      queries_keys_values_(parameters, "qkv", config.text_width(), 3 * heads_ * config.reply_head_width, kNoBias),
      attended_(parameters, "attended", heads_ * config.reply_head_width, config.text_width(), kNoBias),
      feed_in_(parameters, "feed_in", config.text_width(), config.text_width()),
      feed_out_(parameters, "feed_out", config.text_width(), config.text_width()),
      reply_out_(parameters, "reply_out", config.text_width(), config.text_width()),
      score_source_(parameters, "score_source", config.text_width(), config.text_width()),
      score_reply_(parameters, "score_reply", config.text_width(), config.text_width(), kNoBias),
      score_(parameters, "score", config.text_width(), 1, kNoBias),
      gate_(parameters, "gate", 4 * config.text_width(), 1) {
  gate_.bias().detach().fill_(config.gate_bias);
}

at::Tensor LocalEncoder::operator()(const Batch& batch, std::span<const at::Tensor> rows) const {
  const auto& in = batch.inputs;
  const double rate = batch.training ? dropout_ : 0;
  at::Tensor sources = Dropout{in[kStoryKeys], rate}(source_filters_({rows[kSourceWords], in[kSourceTokens]}), 0);
  if (in[kReplyTokens].size(0) == 0) return sources;
  const at::Tensor replies = Dropout{in[kReplyKeys], rate}(reply_filters_({rows[kReplyWords], in[kReplyTokens]}), 0);
  return fuse(batch, sources, relate_replies(batch, replies));
}

// Only the attention itself is padded; every product with weights is on packed rows.
at::Tensor LocalEncoder::relate_replies(const Batch& batch, const at::Tensor& replies) const {
  const at::Tensor& slots = batch.inputs[kReplySlots];
  const at::Tensor& taken = batch.inputs[kSlotTaken];
  const at::Tensor packed = queries_keys_values_(replies);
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
  const at::Tensor attended = replies.add(attended_(mixed));
  return reply_out_(attended.add(feed_out_(feed_in_(attended).relu())));
}

at::Tensor LocalEncoder::fuse(const Batch& batch, const at::Tensor& sources, const at::Tensor& replies) const {
  const Segments stories{batch.inputs[kReplyOwners], sources.size(0)};
  const at::Tensor scores = score_(score_reply_(replies).add(stories.spread(score_source_(sources))).relu());
  const at::Tensor summary = stories.sum(replies.mul(stories.softmax(scores)));
  const at::Tensor difference = sources.sub(summary);
  const at::Tensor gate = gate_(at::cat({sources, summary, sources.mul(summary), difference}, 1)).sigmoid();
  return summary.addcmul(gate, difference).where(batch.inputs[kSlotTaken].narrow(1, 0, 1), sources);
}

}  // namespace hearsay::models::mglan
