#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>

#include "base/time.h"

namespace hearsay::dist {

/// Prints the reason and aborts every rank. It is for failures that cannot be thrown as exceptions.
[[noreturn]] void end_job(const std::string& reason);

/// A watchdog for calls that have no timeout of their own.
class Alarm {
 public:
  /// The message at the timeout says that `subject` did not answer.
  Alarm(std::string subject, base::Duration limit);

  /// Ends the job if `call` outlasts the limit.
  void watch(const std::function<void()>& call);

 private:
  /// Incremented before and after each call, so it is odd during one.
  std::atomic<uint64_t> turns_ = 0;
  std::jthread watcher_;
};

}  // namespace hearsay::dist
