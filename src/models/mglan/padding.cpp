#include "models/mglan/padding.h"

#include "models/layers/text_convolution.h"
#include "models/mglan/news_graph.h"

namespace hearsay::models::mglan {
namespace {

enum SizeIndex : size_t { kReplies, kSlots, kSizeCount };

/// Slots are numbered across the rows of kSlotTaken, so they change with its width.
void reslot(Batch& batch, int64_t stories, int64_t slots) {
  const int64_t old_slots = batch.inputs[kSlotTaken].size(1);
  const at::Tensor taken = extended(at::empty({0, slots}, at::kBool), stories, false);
  for (int64_t& slot : base::elements<int64_t>(batch.inputs[kReplySlots])) {
    slot = slot / old_slots * slots + slot % old_slots;
    taken.data_ptr<bool>()[slot] = true;
  }
  batch.inputs[kSlotTaken] = taken;
}

}  // namespace

void pad_batch(Batch& batch, PaddedShape& room) {
  auto& in = batch.inputs;
  room.rows.resize(batch.lookups.size());
  room.sizes.resize(kSizeCount);
  for (const size_t words : {kSourceWords, kReplyWords}) PaddedShape::fit(room.rows[words], batch.lookups[words].ids.size(0));
  const int64_t stories = room.stories = std::max(room.stories, in[kStoryKeys].size(0) + 1);
  const int64_t nodes = PaddedShape::fit(room.rows[kNodes], in[kNodeKeys].size(0) + 1);
  const int64_t replies = PaddedShape::fit(room.sizes[kReplies], in[kReplyKeys].size(0));
  const int64_t slots = PaddedShape::fit(room.sizes[kSlots], in[kSlotTaken].size(1));

  reslot(batch, stories, slots);
  const auto extend = [&](InputIndex index, int64_t rows, auto filler) {
    in[index] = extended(in[index], rows, filler);
  };
  const int64_t no_key = 0;
  extend(kSourceTokens, stories, Texts::kPadding);
  extend(kStoryKeys, stories, no_key);
  extend(kStoryNodes, stories, nodes - 1);
  extend(kReplyTokens, replies, Texts::kPadding);
  extend(kReplyKeys, replies, no_key);
  extend(kReplyOwners, replies, stories - 1);
  extend(kReplySlots, replies, (stories - 1) * slots);
  extend(kNodeKeys, nodes, no_key);
  extend(kNodeOwners, nodes, stories - 1);
  extend(kNodeWeights, nodes, 0.0F);
}

}  // namespace hearsay::models::mglan
