#pragma once

#include <optional>
#include <string>

#include "io/json_keys.h"

namespace hearsay::dist {

/// The versions of the compiler and of the libraries that a run used.
struct Software {
  static Software of_this_process();

  /// As in "GCC 16.2.0, LibTorch 2.14.1, Open MPI v5.0.11, HDF5 2.1.0, no CUDA, no NCCL".
  std::string text() const;
  void serialise(auto json) { HEARSAY_JSON_KEYS(json, compiler, libtorch, mpi, hdf5, cuda, nccl); }

  std::string compiler;
  std::string libtorch;
  std::string mpi;
  std::string hdf5;
  // A build without CUDA has neither of these.
  std::optional<std::string> cuda;
  std::optional<std::string> nccl;
};

}  // namespace hearsay::dist
