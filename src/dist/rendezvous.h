#pragma once

#include <functional>
#include <string>
#include <torch/csrc/distributed/c10d/Store.hpp>
#include <vector>

#include "base/time.h"

namespace hearsay::dist {

using GatherBytes = std::function<std::vector<std::string>(const std::string&)>;

/// Collective. Runs `connect` with a c10d store that shares its keys among the ranks until all their calls return. The
/// keys travel by `all_gather`, so no port is opened and no host name is resolved. NCCL's start-up cannot be
/// interrupted, so a failure or a timeout aborts the job.
void rendezvous(const GatherBytes& all_gather, base::Duration limit,
                const std::function<void(const c10::intrusive_ptr<c10d::Store>&)>& connect);

}  // namespace hearsay::dist
