#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace hearsay::base {

std::string host_name();
/// The cores that this process may run on, as the kernel lists them.
std::string core_list();
/// The value of an environment variable, or 0 unless it holds a whole number.
int64_t environment_number(const char* name);

/// The bytes of free memory on this host, within the limits of this process's control group.
int64_t available_memory();
/// The peak resident memory of this process, in bytes.
int64_t peak_memory();
/// Memory that reads as zero, and is taken only when it is written. Huge pages make random access much faster.
std::shared_ptr<void> zeroed_huge_pages(size_t bytes);

/// Limits the kernels to the instruction set that HEARSAY_VECTORS names, if any. Call it before any kernel runs.
void limit_vector_target();

/// The instruction set that the kernels use, as Highway names it.
std::string vector_target();

}  // namespace hearsay::base
