#include "checkpoint/shared.h"

#include "base/progress.h"
#include "checkpoint/claim.h"

namespace hearsay::checkpoint {

Shared::Shared(std::map<Stage, base::Path> folders, dist::Group group)
    : folders_(std::move(folders)), group_(std::move(group)) {}

std::optional<base::Path> Shared::folder(Stage stage) const {
  return folders_.contains(stage) ? std::optional(folders_.at(stage)) : std::nullopt;
}

// NFS caches the absence of a file, so only the first rank looks, and it looks into no folder that may be absent.
bool Shared::is_ready(const base::Path& saved) const {
  const auto is_there = [&] {
    std::filesystem::create_directory(saved.parent_path().parent_path());
    std::filesystem::create_directory(saved.parent_path());
    return base::is_listed(saved) && is_complete(saved);
  };
  return group_.any(group_.rank() == 0 && is_there()) && find_damage(saved, group_).empty();
}

bool Shared::provide(Stage stage, const std::function<void()>& make, const Stateful& result) const {
  const auto own = folder(stage);
  if (!own || is_ready(*own / "saved")) return false;
  const auto claim = group_.rank() == 0 ? Claim::attempt(*own) : nullptr;
  // Another run may have finished it between the first look and the claim.
  if (!group_.any(claim != nullptr) || is_ready(*own / "saved")) return false;
  base::note("making {}", own->filename().string());
  make();
  if (claim) claim->verify();
  result.state_dict().save(*own / "saved", group_);
  return true;
}

void Shared::obtain(Stage stage, const std::function<void()>& make, const Stateful& result,
                    const Hook& maybe_checkpoint) const {
  const auto own = folder(stage);
  if (!own) return make();
  for (const base::Stopwatch waiting; !is_ready(*own / "saved"); rest(waiting)) {
    if (provide(stage, make, result)) return;
    maybe_checkpoint();
  }
  result.load_state_dict(StateDict::open(*own / "saved"));
}

}  // namespace hearsay::checkpoint
