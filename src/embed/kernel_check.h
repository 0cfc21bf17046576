#pragma once

#include <c10/core/Device.h>

#include "embed/settings.h"

namespace hearsay::embed {

/// Trains a small generated graph with the GPU kernel on `device`, and with the CPU kernel. Returns the norm of the
/// difference between their tables divided by the norm of the update, or infinity if their walks differ.
/// `rivals` simulates contention: the GPU kernel sees each row in use by that many other walks, and the CPU kernel's
/// learning rate is scaled to match.
double kernel_error(const Settings& settings, c10::Device device, int64_t walks, int64_t blocks = 1,
                    int32_t rivals = 0);

}  // namespace hearsay::embed
