#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "base/schema.h"
#include "checkpoint/marker.h"
#include "checkpoint/state_dict.h"

namespace hearsay::checkpoint {

struct Settings {
  base::Duration every = std::chrono::minutes(10);

  void declare(base::Schema& schema);
};

/// The exit status of a run that was stopped by a signal, and can be resumed.
constexpr int kStoppedStatus = 75;

/// Setting this asks a run to save a checkpoint and stop. It is safe to set in a signal handler.
inline std::atomic<bool> stop_flag = false;
inline bool stop_requested() { return stop_flag; }

/// Long work calls this on every rank, at each point where it could resume from a checkpoint.
using Hook = std::function<void()>;

/// Takes a run's checkpoints, and keeps the last two.
class CheckpointManager {
 public:
  /// `before_saving` may throw to prevent a save.
  CheckpointManager(base::Path folder, const Settings& settings, dist::Group group, Stateful state,
                    std::function<void()> before_saving);

  /// Loads the newest sound checkpoint, if there is one.
  void resume();
  /// Saves if it is time, or if any rank has been signalled; in that case it then throws an Error of status 75.
  void maybe_checkpoint();
  void save_now();

 private:
  /// Newest first.
  std::vector<int64_t> numbers() const;
  base::Path path_of(int64_t number) const;

  base::Path folder_;
  base::Duration every_;
  dist::Group group_;
  Stateful state_;
  std::function<void()> before_saving_;
  int64_t latest_ = 0;
  base::Stopwatch since_save_;
};

}  // namespace hearsay::checkpoint
