#pragma once

namespace hearsay::checkpoint {

/// The exit status of a run that was stopped by a signal, and can be resumed.
constexpr int kStoppedStatus = 75;

/// From now on SIGTERM and SIGUSR1 ask for a stop, instead of ending the process.
void catch_stop_signals();
bool stop_requested();

}  // namespace hearsay::checkpoint
