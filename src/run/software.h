#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace hearsay::run {

/// The compiler and the libraries that this process runs on. `cuda` and `nccl` are null in a build without them.
nlohmann::ordered_json software_json();

/// The same on one line, as in "GCC 16.2.0, LibTorch 2.14.1, Open MPI v5.0.11, HDF5 2.1.0, no CUDA, no NCCL".
std::string software_text();

}  // namespace hearsay::run
