#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/files.h"

namespace hearsay::report {

struct Event {
  /// Seconds since 1970.
  double time = 0;
  int64_t step = 0;
  /// By tag. NaN is left out.
  std::vector<std::pair<std::string, double>> scalars;
};

/// Writes a TensorBoard event file. If the file already holds the first of these events, the rest are appended,
/// since TensorBoard keeps it open and would not notice a replacement.
void write_events(const base::Path& path, const std::vector<Event>& events);

}  // namespace hearsay::report
