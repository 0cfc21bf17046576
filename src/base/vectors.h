#pragma once

#include <string>

namespace hearsay::base {

/// Limits the kernels to the instruction set that HEARSAY_VECTORS names, if any. Call it before any kernel runs.
void limit_vector_target();

/// The instruction set that the kernels use, as Highway names it.
std::string vector_target();

}  // namespace hearsay::base
