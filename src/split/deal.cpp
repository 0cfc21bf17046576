#include "split/deal.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace hearsay::split {

Hands deal_groups(const std::vector<Item>& items, const std::vector<double>& shares, base::Random random) {
  std::map<int64_t, std::vector<Item>> by_group;
  std::map<int32_t, double> class_size;
  for (const Item& item : items) {
    by_group[item.group].push_back(item);
    ++class_size[item.label];
  }
  std::vector<const std::vector<Item>*> groups;
  groups.reserve(by_group.size());
  for (const auto& [group, members] : by_group) groups.push_back(&members);
  random.shuffle(groups);
  // Groups that could upset the balance go first; the rest keep their random order, so that seeds differ.
  const size_t small = items.size() / 50;
  std::ranges::stable_sort(groups, std::greater(), [&](const auto* group) { return std::max(group->size(), small); });

  Hands hands(shares.size());
  std::vector<std::map<int32_t, double>> held(shares.size());
  auto empty = std::ranges::count_if(shares, [](double share) { return share > 0; });
  auto left = std::ssize(groups);
  for (const auto* group : groups) {
    std::map<int32_t, double> added;
    for (const Item& item : *group) ++added[item.label];
    // For single items this is Sainte-Laguë's apportionment, within each class.
    std::tuple best(HUGE_VAL, HUGE_VAL, size_t{0});
    for (size_t h = 0; h < hands.size(); ++h) {
      if (shares[h] <= 0 || (left <= empty && !hands[h].empty())) continue;
      double fullness = 0;
      for (const auto& [label, count] : added) fullness += count * (held[h][label] + count / 2) / class_size[label];
      best = std::min(best, {fullness / shares[h], static_cast<double>(hands[h].size()) / shares[h], h});
    }
    const size_t chosen = std::get<2>(best);
    if (hands[chosen].empty()) --empty;
    --left;
    hands[chosen].insert(hands[chosen].end(), group->begin(), group->end());
    for (const auto& [label, count] : added) held[chosen][label] += count;
  }
  return hands;
}

Hands deal_by_time(std::vector<Item> items, const std::vector<double>& shares) {
  std::ranges::sort(items, {}, [](const Item& item) { return std::tuple(item.label, item.time, item.row); });
  Hands hands(shares.size());
  for (auto first = items.begin(); first != items.end();) {
    const auto size = std::ranges::upper_bound(items, first->label, {}, &Item::label) - first;
    double reached = 0;
    auto next = first;
    for (size_t h = 0; h < hands.size(); ++h) {
      reached += shares[h];
      const auto end = first + std::min<int64_t>(size, std::llround(reached * static_cast<double>(size)));
      hands[h].insert(hands[h].end(), next, end);
      next = end;
    }
    first += size;
  }
  return hands;
}

}  // namespace hearsay::split
