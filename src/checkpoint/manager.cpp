#include "checkpoint/manager.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"
#include "base/progress.h"
#include "base/text.h"

namespace hearsay::checkpoint {

namespace fs = std::filesystem;

void Settings::declare(base::Schema& schema) {
  schema.add("checkpoint.every", every, "Time between checkpoints; 0 saves at every step");
}

CheckpointManager::CheckpointManager(base::Path folder, const Settings& settings, dist::Group group, Stateful state,
                                     std::function<void()> before_saving)
    : folder_(std::move(folder)),
      every_(settings.every),
      group_(std::move(group)),
      state_(std::move(state)),
      before_saving_(std::move(before_saving)) {}

base::Path CheckpointManager::path_of(int64_t number) const { return folder_ / base::format("{:06}", number); }

std::vector<int64_t> CheckpointManager::numbers() const {
  std::vector<int64_t> found;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder_, absent)) {
    if (const auto number = base::parse_number<int64_t>(entry.path().filename().string())) found.push_back(*number);
  }
  std::ranges::sort(found, std::greater());
  return found;
}

void CheckpointManager::resume() {
  // Ranks may see a shared folder differently, so one of them lists it.
  const std::string listed = group_.from_first([&] {
    auto complete = numbers();
    std::erase_if(complete, [&](int64_t number) { return !is_complete(path_of(number)); });
    return base::join(complete, " ");
  });
  for (const std::string_view word : base::words(listed)) {
    const int64_t number = base::parse_number<int64_t>(word).value();
    if (const std::string damage = find_damage(path_of(number), group_); !damage.empty()) {
      base::note("{}; going back to the checkpoint before it, or to the start", damage);
      continue;
    }
    state_.load_state_dict(StateDict::open(path_of(number)));
    latest_ = number;
    base::note("resuming from {}", path_of(number).string());
    break;
  }
  since_save_ = {};
}

void CheckpointManager::save_now() {
  before_saving_();
  try {
    group_.together([&] { state_.state_dict().save(path_of(latest_ + 1), group_); });
  } catch (const Error& error) {
    std::error_code ignored;
    if (group_.rank() == 0) fs::remove_all(path_of(latest_ + 1), ignored);
    throw Error("{}. The checkpoint was not saved; the same command resumes from {}", error.what(),
                latest_ > 0 ? path_of(latest_).string() : "the start");
  }
  ++latest_;
  for (const int64_t number : group_.rank() == 0 ? numbers() : std::vector<int64_t>()) {
    if (number != latest_ && number != latest_ - 1) discard(path_of(number));
  }
  since_save_ = {};
}

void CheckpointManager::maybe_checkpoint() {
  enum Need : int64_t { kNothing, kSave, kStop };
  const bool due = since_save_.seconds() >= std::chrono::duration<double>(every_).count();
  const int64_t need = group_.max(stop_requested() ? kStop : due ? kSave : kNothing);
  if (need != kNothing) save_now();
  if (need == kStop) {
    throw Error(kStoppedStatus,
                base::format("stopped by a signal; the same command resumes from {}", path_of(latest_).string()));
  }
}

}  // namespace hearsay::checkpoint
