#pragma once

#include <atomic>

namespace hearsay::checkpoint {

/// The exit status of a run that was stopped by a signal, and can be resumed.
constexpr int kStoppedStatus = 75;

/// Setting this asks a run to save a checkpoint and stop. It is safe to set in a signal handler.
inline std::atomic<bool> stop_flag = false;
inline bool stop_requested() { return stop_flag; }

}  // namespace hearsay::checkpoint
