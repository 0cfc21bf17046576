#pragma once

#include <cstdint>

#include "embed/rule.h"

namespace hearsay::embed {

/// Trains on the job's walks, and returns the number of nodes visited. Threads update rows without locks (Hogwild).
int64_t train_on_cpu(const Job& job, int threads);

}  // namespace hearsay::embed
