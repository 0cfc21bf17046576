#include "checkpoint/shared.h"

#include "base/progress.h"
#include "checkpoint/claim.h"

namespace hearsay::checkpoint {

Shared::Shared(std::map<Stage, base::Path> folders, dist::Group group)
    : folders_(std::move(folders)), group_(std::move(group)) {}

std::optional<base::Path> Shared::folder(Stage stage) const {
  return folders_.contains(stage) ? std::optional(folders_.at(stage)) : std::nullopt;
}

// A host may remember for a while that a file was absent, so only one rank looks until it is there.
bool Shared::is_ready(const base::Path& saved) const {
  return group_.max(group_.rank() == 0 && is_complete(saved) ? 1 : 0) > 0 && find_damage(saved, group_).empty();
}

bool Shared::provide(Stage stage, const std::function<void()>& make, const Persist& persist) const {
  const auto own = folder(stage);
  if (!own || is_ready(*own / "saved")) return false;
  const auto claim = group_.rank() == 0 ? Claim::attempt(*own) : nullptr;
  // Its maker may have finished since the first look.
  if (group_.max(claim ? 1 : 0) == 0 || is_ready(*own / "saved")) return false;
  base::note("making {}", own->filename().string());
  make();
  if (claim) claim->verify();
  save(*own / "saved", group_, persist);
  return true;
}

void Shared::obtain(Stage stage, const std::function<void()>& make, const Persist& persist, const Hook& maybe_checkpoint) const {
  const auto own = folder(stage);
  if (!own) return make();
  for (const base::Stopwatch waiting; !is_ready(*own / "saved"); rest(waiting)) {
    if (provide(stage, make, persist)) return;
    maybe_checkpoint();
  }
  load(*own / "saved", persist);
}

}  // namespace hearsay::checkpoint
