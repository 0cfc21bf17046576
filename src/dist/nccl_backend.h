#pragma once

#include <torch/csrc/distributed/c10d/Backend.hpp>
#include <torch/csrc/distributed/c10d/Store.hpp>

#include "base/time.h"

namespace hearsay::dist {

/// Creates a ProcessGroupNCCL and connects it. Blocks until every rank has called it.
c10::intrusive_ptr<c10d::Backend> make_nccl_backend(const c10::intrusive_ptr<c10d::Store>& store, int rank, int size,
                                                    c10::Device device, base::Duration time_limit);

}  // namespace hearsay::dist
