#pragma once

#include <ATen/core/Tensor.h>
#include <c10/core/Device.h>

#include <cstdint>

#include "embed/rule.h"
#include "embed/settings.h"

namespace hearsay::embed {

/// Trains on the job's walks, and returns the number of nodes visited. Threads update rows without locks (Hogwild).
int64_t train_on_cpu(const Job& job, int threads);

/// Makes the job's walks and trains on them, and returns the nodes visited. `table` is one of the job's two.
int64_t train_on_gpu(const Job& job, const at::Tensor& table);

/// The same with at most `most_blocks` walks in training at once; with 1 the result is train_on_cpu()'s, to rounding.
/// `holders` is Grid::holders, on the job's device. On the CPU the kernel's source runs one block after another.
int64_t train_in_blocks(const Job& job, const at::Tensor& holders, int64_t most_blocks);

/// Trains a small generated graph with the GPU kernel on `device`, and with the CPU kernel. Returns the norm of the
/// difference between their tables divided by the norm of the update, or infinity if their walks differ.
/// `rivals` simulates contention: the GPU kernel sees each row in use by that many other walks, and the CPU kernel's
/// learning rate is scaled to match.
double kernel_error(const Settings& settings, c10::Device device, int64_t walks, int64_t blocks = 1,
                    int32_t rivals = 0);

}  // namespace hearsay::embed
