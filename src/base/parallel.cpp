#include "base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace hearsay::base {

int available_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

void parallel_for(int64_t count, int threads, const std::function<void(int64_t, int)>& work) {
  std::atomic<int64_t> next = 0;
  std::mutex mutex;
  std::exception_ptr failure;
  int64_t failed_item = count;
  const auto run_worker = [&](int worker) {
    for (int64_t item = next++; item < count; item = next++) {
      try {
        work(item, worker);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (item < failed_item) std::tie(failed_item, failure) = std::pair(item, std::current_exception());
      }
    }
  };
  {
    std::vector<std::jthread> others;
    for (int worker = 1; worker < std::min<int64_t>(threads, count); ++worker) others.emplace_back(run_worker, worker);
    run_worker(0);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace hearsay::base
