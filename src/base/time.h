#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace hearsay::base {

using Duration = std::chrono::milliseconds;

/// Reads `0`, `500ms`, `90s`, `30m`, `1.5h`, `2d` or `1h30m`. Any number but 0 needs its unit.
std::optional<Duration> parse_duration(std::string_view text);
/// Writes the duration in the largest unit that divides it exactly.
std::string format_duration(Duration duration);

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace hearsay::base
