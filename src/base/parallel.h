#pragma once

#include <cstdint>
#include <functional>

namespace hearsay::base {

/// The cores that this process may run on.
int available_cores();

/// Calls `work(item, worker)` for each item of [0, count), on workers numbered below `threads`.
/// If calls throw, the exception of the lowest item is rethrown, so the message does not depend on timing.
void parallel_for(int64_t count, int threads, const std::function<void(int64_t, int)>& work);

}  // namespace hearsay::base
