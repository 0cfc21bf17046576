#pragma once

#include <string>

namespace hearsay::base {

/// Holds the kernels to the instruction set that HEARSAY_VECTORS names, if it is set. Call it before any kernel runs.
void limit_vector_target();

/// The instruction set that the kernels use, as Highway names it.
std::string vector_target();

}  // namespace hearsay::base
