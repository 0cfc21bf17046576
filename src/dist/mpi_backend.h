#pragma once

#include <memory>
#include <torch/csrc/distributed/c10d/Backend.hpp>

#include "dist/communicator.h"

namespace hearsay::dist {

/// c10d collectives on CPU tensors. LibTorch's binary builds ship no MPI back end of their own.
c10::intrusive_ptr<c10d::Backend> make_mpi_backend(std::shared_ptr<const Communicator> communicator);

}  // namespace hearsay::dist
