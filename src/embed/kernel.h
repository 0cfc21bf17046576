#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>

#include "embed/rule.h"

namespace hearsay::embed {

/// Trains on the job's walks, and returns the number of nodes visited. Threads update rows without locks (Hogwild).
int64_t train_on_cpu(const Job& job, int threads);

/// Makes the job's walks and trains on them, and returns the nodes visited. `table` is one of the job's two.
int64_t train_on_gpu(const Job& job, const at::Tensor& table);

/// The same with at most `most_blocks` walks in training at once; with 1 the result is train_on_cpu()'s, to rounding.
/// `holders` is Grid::holders, on the job's device. On the CPU the kernel's source runs one block after another.
int64_t train_in_blocks(const Job& job, const at::Tensor& holders, int64_t most_blocks);

}  // namespace hearsay::embed
