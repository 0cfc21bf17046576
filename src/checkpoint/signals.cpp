#include "checkpoint/signals.h"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace hearsay::checkpoint {
namespace {

std::atomic<bool> requested = false;

}  // namespace

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { requested = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGTERM, SIGUSR1}) ::sigaction(signal, &action, nullptr);
  // Past a limit on file size, a write should fail with a message, like any other.
  std::signal(SIGXFSZ, SIG_IGN);
}

bool stop_requested() { return requested; }

}  // namespace hearsay::checkpoint
