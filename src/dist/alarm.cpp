#include "dist/alarm.h"

#include <c10/util/ScopeExit.h>
#include <mpi.h>

#include <condition_variable>
#include <print>
#include <utility>

#include "base/format.h"
#include "base/process_hooks.h"

namespace hearsay::dist {

void end_job(const std::string& reason) {
  std::print(stderr, "hearsay: {}; ending every rank\n", reason);
  int started = 0;
  MPI_Initialized(&started);
  if (started != 0) MPI_Abort(MPI_COMM_WORLD, 1);
  base::process_hooks.exit_at_once(1);
  std::unreachable();
}

Alarm::Alarm(std::string subject, base::Duration limit)
    : watcher_([this, subject = std::move(subject), limit](const std::stop_token& stop) {
        constexpr base::Duration kTick(100);
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any stopping;
        uint64_t seen = 0;
        // Count ticks instead of reading the clock, so that a job that is suspended and resumed does not time out.
        for (base::Duration waited{}; waited < limit;) {
          if (stopping.wait_for(lock, stop, kTick, [&] { return stop.stop_requested(); })) return;
          const uint64_t turn = turns_;
          waited = turn % 2 == 1 && turn == seen ? waited + kTick : base::Duration();
          seen = turn;
        }
        end_job(
            base::format("{} did not answer within {} (the setting `timeout`)", subject, base::format_duration(limit)));
      }) {}

void Alarm::watch(const std::function<void()>& call) {
  ++turns_;
  const auto disarm = c10::make_scope_exit([&] { ++turns_; });
  call();
}

}  // namespace hearsay::dist
