#pragma once

#include <cstdint>
#include <vector>

#include "base/random.h"
#include "corpus/schema.h"

namespace hearsay::split {

/// What the splitting needs to know about a labelled story.
struct Item {
  corpus::Row row;
  int32_t label;
  /// Items of one group stay together.
  int64_t group;
  corpus::Time time;
};

using Partitions = std::vector<std::vector<Item>>;

/// How to assign the groups that are large enough to upset the balance.
enum class LargeGroups {
  /// Assigns the largest first, each where it balances best. The result does not depend on the seed.
  kBalanced,
  /// Assigns them in random order, each to a random partition that has room for it or is still empty.
  kRandom,
};

/// Assigns whole groups to partitions of the given shares, keeping each class as near to those shares as the groups
/// allow. If there are enough groups, every partition with a positive share gets one.
Partitions partition_groups(const std::vector<Item>& items, const std::vector<double>& shares, base::Random random,
                            LargeGroups large = LargeGroups::kBalanced);

/// Sorts the items by time, and cuts them into partitions of the given shares. Equal times stay together.
Partitions partition_by_time(std::vector<Item> items, const std::vector<double>& shares);

/// Cuts each class separately, so a test story may be older than another class's training stories.
Partitions partition_each_class_by_time(std::vector<Item> items, const std::vector<double>& shares);

}  // namespace hearsay::split
