#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>

#include "base/time.h"

namespace hearsay::dist {

/// Prints the reason and ends every rank, for a failure that this rank cannot return from.
[[noreturn]] void end_job(const std::string& reason);

/// Puts a time limit on calls that have none of their own.
class Alarm {
 public:
  /// `subject` is what the message says did not answer.
  Alarm(std::string subject, base::Duration limit);

  /// Ends the job if `call` outlasts the limit.
  void watch(const std::function<void()>& call);

 private:
  /// Odd during a call.
  std::atomic<uint64_t> turns_ = 0;
  std::jthread watcher_;
};

}  // namespace hearsay::dist
