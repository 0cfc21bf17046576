#pragma once

#include <span>
#include <vector>

#include "train/data_loader.h"

namespace hearsay::train {

/// For each lookup table, the distinct ids that one rank's part of a step looks up, in order. A table that is neither
/// trained nor sharded has none, since no other rank needs them.
using TableIds = std::vector<std::vector<int32_t>>;

/// Tells every rank what the others look up. A step's ids travel while the step before it computes, in one all-gather
/// of a fixed size. If they did not fit, or no step came before, they are gathered when they are needed.
class IdExchange {
 public:
  IdExchange(std::vector<models::LookupTable> tables, dist::Group group);

  /// Collective. The step's ids, by rank. If the last call to prepare() had a step, it must be this one.
  std::vector<TableIds> take(const Step& step);
  /// Prepares to send the ids of the next step, if there is one.
  dist::Transfer prepare(const Step* next);

 private:
  /// The message's length, and then each table's number of ids, followed by them.
  std::vector<int32_t> encode(const Step& step) const;
  TableIds decode(std::span<const int32_t> message) const;

  std::vector<models::LookupTable> tables_;
  dist::Group group_;
  /// The length of each rank's message.
  int64_t capacity_ = 0;
  /// [ranks, capacity], if a transfer has filled it.
  at::Tensor arrived_;
};

}  // namespace hearsay::train
