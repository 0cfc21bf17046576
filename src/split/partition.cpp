#include "split/partition.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <span>
#include <tuple>

namespace hearsay::split {
namespace {

using ClassCounts = std::map<int32_t, double>;

ClassCounts count_classes(const std::vector<Item>& items) {
  ClassCounts counts;
  for (const Item& item : items) ++counts[item.label];
  return counts;
}

/// Assigns groups to partitions one at a time, and tracks how full each partition is.
class GroupAssigner {
 public:
  GroupAssigner(const std::vector<Item>& items, const std::vector<double>& shares, int64_t groups)
      : partitions(shares.size()),
        shares_(shares),
        class_sizes_(count_classes(items)),
        held_(shares.size()),
        empty_(std::ranges::count_if(shares, [](double share) { return share > 0; })),
        groups_left_(groups) {}

  /// The partition with the most room for these classes. For single items this is Sainte-Laguë's apportionment.
  size_t emptiest(const ClassCounts& added) {
    std::tuple best(HUGE_VAL, HUGE_VAL, size_t{0});
    for (size_t p = 0; p < partitions.size(); ++p) {
      if (!is_open(p)) continue;
      best = std::min(best, {fullness(p, added, 0.5), static_cast<double>(partitions[p].size()) / shares_[p], p});
    }
    return std::get<2>(best);
  }

  /// Draws in proportion to the shares, among the partitions that are empty or that the group would not overfill.
  size_t draw(const ClassCounts& added, base::Random& random) {
    double total = 0;
    size_t drawn = emptiest(added);
    for (size_t p = 0; p < partitions.size(); ++p) {
      if (!is_open(p) || (!partitions[p].empty() && fullness(p, added, 1) > 1)) continue;
      total += shares_[p];
      if (random.uniform() * total < shares_[p]) drawn = p;
    }
    return drawn;
  }

  void add(size_t p, const std::vector<Item>& group) {
    if (partitions[p].empty()) --empty_;
    --groups_left_;
    partitions[p].append_range(group);
    for (const Item& item : group) ++held_[p][item.label];
  }

  Partitions partitions;

 private:
  /// The last groups are reserved for the partitions that are still empty.
  bool is_open(size_t p) const { return shares_[p] > 0 && (groups_left_ > empty_ || partitions[p].empty()); }

  /// The fraction of its quota of the group's classes that partition `p` would hold after adding `part` of the group.
  double fullness(size_t p, const ClassCounts& added, double part) {
    double sum = 0;
    double size = 0;
    for (const auto& [label, count] : added) {
      sum += count * (held_[p][label] + count * part) / class_sizes_[label];
      size += count;
    }
    return sum / shares_[p] / size;
  }

  std::vector<double> shares_;
  ClassCounts class_sizes_;
  std::vector<ClassCounts> held_;
  int64_t empty_;
  int64_t groups_left_;
};

/// The items must be sorted by time. `adjust` takes the index of each cut, and may return another.
template <class Adjust>
void cut(std::span<const Item> items, const std::vector<double>& shares, Partitions& partitions, Adjust adjust) {
  double reached = 0;
  int64_t begin = 0;
  for (const auto [partition, share] : std::views::zip(partitions, shares)) {
    reached += share;
    const int64_t wanted = std::min<int64_t>(std::ssize(items), std::llround(reached * items.size()));
    const int64_t end = std::max(begin, adjust(wanted));
    partition.append_range(items.subspan(begin, end - begin));
    begin = end;
  }
}

}  // namespace

Partitions partition_groups(const std::vector<Item>& items, const std::vector<double>& shares, base::Random random,
                            LargeGroups large) {
  std::map<int64_t, std::vector<Item>> by_group;
  for (const Item& item : items) by_group[item.group].push_back(item);
  std::vector<const std::vector<Item>*> groups;
  groups.reserve(by_group.size());
  for (const auto& [group, members] : by_group) groups.push_back(&members);
  random.shuffle(groups);
  // Large groups go first, so that the small ones can restore the balance. Small groups keep their random order.
  const size_t small = std::max<size_t>(items.size() / 50, 1);
  const auto is_drawn = [&](const auto* group) { return large == LargeGroups::kRandom && group->size() > small; };
  std::ranges::stable_sort(groups, std::greater(), [&](const auto* group) {
    return is_drawn(group) ? items.size() : std::max(group->size(), small);
  });

  GroupAssigner assigner(items, shares, std::ssize(groups));
  for (const auto* group : groups) {
    const ClassCounts added = count_classes(*group);
    assigner.add(is_drawn(group) ? assigner.draw(added, random) : assigner.emptiest(added), *group);
  }
  return std::move(assigner.partitions);
}

Partitions partition_by_time(std::vector<Item> items, const std::vector<double>& shares) {
  std::ranges::sort(items, {}, [](const Item& item) { return std::pair(item.time, item.row); });
  Partitions partitions(shares.size());
  cut(items, shares, partitions, [&](int64_t wanted) {
    if (wanted == std::ssize(items)) return wanted;
    const auto moment = std::ranges::equal_range(items, items[wanted].time, {}, &Item::time);
    const int64_t before = moment.begin() - items.begin();
    const int64_t after = moment.end() - items.begin();
    // Cut at the nearer end of the run of equal times, unless that would leave one side empty.
    const bool takes_before = before > 0 && (after == std::ssize(items) || wanted - before <= after - wanted);
    return takes_before ? before : after;
  });
  return partitions;
}

Partitions partition_each_class_by_time(std::vector<Item> items, const std::vector<double>& shares) {
  std::ranges::sort(items, {}, [](const Item& item) { return std::tuple(item.label, item.time, item.row); });
  Partitions partitions(shares.size());
  for (const auto of_class :
       items | std::views::chunk_by([](const Item& a, const Item& b) { return a.label == b.label; }))
    cut(of_class, shares, partitions, [](int64_t wanted) { return wanted; });
  return partitions;
}

}  // namespace hearsay::split
