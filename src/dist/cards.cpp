#include "dist/cards.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"

namespace hearsay::dist {

CardChoice choose_card(const Group& group) {
  CardChoice choice;
  std::string own_obstacle;
  try {
    choice.visible = base::gpu::cards();
    choice.index = group.seat() % static_cast<int>(choice.visible.size());
    base::gpu::choose(choice.index);
  } catch (const Error& error) {
    own_obstacle = error.what();
  }
  const auto obstacles = group.all_gather(own_obstacle);
  const auto first = std::ranges::find_if_not(obstacles, &std::string::empty);
  if (first != obstacles.end()) {
    const bool is_common = std::ranges::count(obstacles, *first) == group.size();
    choice.obstacle = is_common ? *first : base::format("on rank {}, {}", first - obstacles.begin(), *first);
    return choice;
  }
  const std::string& id = choice.visible[choice.index].id;
  choice.ranks_on_card = static_cast<int>(std::ranges::count(group.all_gather(id), id));
  return choice;
}

}  // namespace hearsay::dist
