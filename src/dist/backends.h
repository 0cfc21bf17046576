#pragma once

#include <torch/csrc/distributed/c10d/Backend.hpp>
#include <torch/csrc/distributed/c10d/Store.hpp>

#include <memory>

#include "base/time.h"
#include "dist/communicator.h"

namespace hearsay::dist {

/// c10d collectives on CPU tensors. LibTorch's binary builds ship no MPI back end of their own.
c10::intrusive_ptr<c10d::Backend> make_mpi_backend(std::shared_ptr<const Communicator> communicator);

/// Creates a ProcessGroupNCCL and connects it. Blocks until every rank has called it.
c10::intrusive_ptr<c10d::Backend> make_nccl_backend(const c10::intrusive_ptr<c10d::Store>& store, int rank, int size,
                                                    c10::Device device, base::Duration time_limit);

}  // namespace hearsay::dist
