#pragma once

#include <cstdint>

#include "embed/rule.h"

namespace hearsay::embed {

/// Makes the job's walks and trains on them, and returns the nodes visited. Threads race for rows on purpose.
int64_t train_on_cpu(const Job& job, int threads);

}  // namespace hearsay::embed
