#pragma once

#include <cstdint>
#include <functional>

namespace hearsay::base {

/// The number of cores that this process may run on.
int available_cores();

/// Calls `work(item, worker)` for each item in [0, count), where `worker` is in [0, threads). If several calls throw,
/// it rethrows the exception of the lowest item, so that the message does not depend on timing.
void parallel_for(int64_t count, int threads, const std::function<void(int64_t, int)>& work);

}  // namespace hearsay::base
