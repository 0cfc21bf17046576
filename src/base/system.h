#pragma once

#include <cstdint>
#include <string>

namespace hearsay::base {

std::string host_name();
/// The cores that this process may run on, as the kernel lists them.
std::string core_list();
/// 0 unless the variable holds a whole number.
int64_t environment_number(const char* name);

/// Bytes that this host can still give, within the limits of this process's control group.
int64_t available_memory();
/// The most that this process has held, in bytes.
int64_t peak_memory();
/// Asks for huge pages, which make random access to a large table much faster. Call it before the first write.
void prefer_huge_pages(void* begin, size_t bytes);

}  // namespace hearsay::base
