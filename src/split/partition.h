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

using Partitions = std::vector<std::vector<Item>>;

/// Where the groups go that are large enough to upset the balance.
enum class LargeGroups {
  /// The largest first, each where it balances best. Every seed puts them in the same partitions.
  kBalanced,
  /// In a random order, each to a random partition that has room for it or is still empty.
  kRandom,
};

/// Assigns whole groups to partitions of the given shares, keeping each class as near to those shares as the groups
/// allow. While groups last, no partition with a share stays empty.
Partitions partition_groups(const std::vector<Item>& items, const std::vector<double>& shares, base::Random random,
                            LargeGroups large = LargeGroups::kBalanced);

/// Cuts the items, from earliest to latest, into partitions of the given shares. Those of one moment stay together.
Partitions partition_by_time(std::vector<Item> items, const std::vector<double>& shares);

/// Cuts each class by itself, so that a story may be tested on an earlier date than another class was learnt.
Partitions partition_each_class_by_time(std::vector<Item> items, const std::vector<double>& shares);

}  // namespace hearsay::split
