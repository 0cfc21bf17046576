#pragma once

#include <c10/core/Device.h>

#include "embed/settings.h"

namespace hearsay::embed {

/// Trains a small generated graph with the GPU kernel on `device`, and with the CPU kernel. Returns the norm of the
/// difference between their tables over that of the change, or infinity if their walks differ.
/// The GPU kernel finds each row held by `rivals` other walks, and the CPU kernel takes the rate that this should give.
double kernel_error(const Settings& settings, c10::Device device, int64_t walks, int64_t blocks = 1,
                    int32_t rivals = 0);

}  // namespace hearsay::embed
