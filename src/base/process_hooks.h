#pragma once

#include <cstdlib>

namespace hearsay::base {

/// The library leaves the process as it finds it, since another program may have loaded it. Where a process-wide
/// effect is wanted it calls one of these hooks, which cli/process.cpp sets at start-up.
struct ProcessHooks {
  /// Work is about to begin that polls checkpoint::stop_requested(), and can be resumed later.
  void (*before_resumable_work)() = [] {};
  /// LibTorch is about to compute on this many threads.
  void (*before_computing)(int threads) = [](int) {};
  /// Ends the process without running destructors, because a thread is stuck. It must not return.
  void (*exit_at_once)(int status) = [](int) { std::abort(); };
};

inline ProcessHooks process_hooks;

}  // namespace hearsay::base
