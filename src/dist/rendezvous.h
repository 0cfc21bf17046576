#pragma once

#include <functional>
#include <string>
#include <torch/csrc/distributed/c10d/Store.hpp>
#include <vector>

#include "base/time.h"

namespace hearsay::dist {

using GatherBytes = std::function<std::vector<std::string>(const std::string&)>;

/// Collective. Runs `connect` with a c10d store in which, until every rank's call has returned, each sees what the
/// others set. The keys travel by `all_gather`, so no port is opened and no name is resolved.
/// A rank inside NCCL's start-up cannot be called back, so a failure or the time limit ends the job.
void rendezvous(const GatherBytes& all_gather, base::Duration limit,
                const std::function<void(const c10::intrusive_ptr<c10d::Store>&)>& connect);

}  // namespace hearsay::dist
