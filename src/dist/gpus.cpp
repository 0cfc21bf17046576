#include "dist/gpus.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"

namespace hearsay::dist {

GpuChoice choose_gpu(const Group& group) {
  GpuChoice choice;
  std::string own_obstacle;
  try {
    choice.visible = base::gpu::visible();
    choice.index = group.host_rank() % static_cast<int>(choice.visible.size());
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
  choice.ranks_on_gpu = static_cast<int>(std::ranges::count(group.all_gather(id), id));
  return choice;
}

}  // namespace hearsay::dist
