#pragma once

#include <cstdint>
#include <vector>

#include "base/random.h"
#include "corpus/schema.h"

namespace hearsay::split {

/// A labelled story, as far as splitting cares.
struct Item {
  corpus::Row row;
  int32_t label;
  /// Items of one group stay together.
  int64_t group;
  corpus::Time time;
};

using Hands = std::vector<std::vector<Item>>;

/// Deals whole groups into hands of the given shares, keeping each class as near to those shares as the groups allow.
/// While groups last, no hand with a share stays empty.
Hands deal_groups(const std::vector<Item>& items, const std::vector<double>& shares, base::Random random);

/// Cuts each class, from earliest to latest, into hands of the given shares.
Hands deal_by_time(std::vector<Item> items, const std::vector<double>& shares);

}  // namespace hearsay::split
