#include "models/mglan/padding.h"

#include "models/layers/text_convolution.h"
#include "models/mglan/news_graph.h"

namespace hearsay::models::mglan {
namespace {

enum SizeIndex : size_t { kReplies, kSeats, kSizeCount };

/// Seats are numbered across the rows of kSeatTaken, so they change with its width.
void reseat(Batch& batch, int64_t stories, int64_t seats) {
  const int64_t old_seats = batch.inputs[kSeatTaken].size(1);
  const at::Tensor taken = extended(at::empty({0, seats}, at::kBool), stories, false);
  for (int64_t& seat : base::elements<int64_t>(batch.inputs[kReplySeats])) {
    seat = seat / old_seats * seats + seat % old_seats;
    taken.data_ptr<bool>()[seat] = true;
  }
  batch.inputs[kSeatTaken] = taken;
}

}  // namespace

void pad_batch(Batch& batch, Room& room) {
  auto& in = batch.inputs;
  room.rows.resize(batch.lookups.size());
  room.sizes.resize(kSizeCount);
  for (const size_t words : {kSourceWords, kReplyWords}) Room::fit(room.rows[words], batch.lookups[words].ids.size(0));
  const int64_t stories = room.stories = std::max(room.stories, in[kStoryKeys].size(0) + 1);
  const int64_t nodes = Room::fit(room.rows[kNodes], in[kNodeKeys].size(0) + 1);
  const int64_t replies = Room::fit(room.sizes[kReplies], in[kReplyKeys].size(0));
  const int64_t seats = Room::fit(room.sizes[kSeats], in[kSeatTaken].size(1));

  reseat(batch, stories, seats);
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
  extend(kReplySeats, replies, (stories - 1) * seats);
  extend(kNodeKeys, nodes, no_key);
  extend(kNodeOwners, nodes, stories - 1);
  extend(kNodeWeights, nodes, 0.0F);
}

}  // namespace hearsay::models::mglan
