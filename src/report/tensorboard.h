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

/// Makes the file hold these events. If it holds their beginning it is added to, since TensorBoard keeps it open.
void write_events(const base::Path& path, const std::vector<Event>& events);

}  // namespace hearsay::report
