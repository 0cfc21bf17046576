#pragma once

namespace hearsay::cli {

/// Lets the library use the whole process: its signals, its allocator, its floating-point mode and its exit.
/// Every main() calls this first.
void configure_process();

}  // namespace hearsay::cli
