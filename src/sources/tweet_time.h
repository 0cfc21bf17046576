#pragma once

#include <cmath>
#include <string_view>

#include "base/text.h"
#include "corpus/schema.h"

namespace hearsay::sources {

/// When a tweet was posted, by its id. Any other id gives Twitter's epoch, from which delays can still be counted.
inline corpus::Time tweet_time(std::string_view id) {
  constexpr corpus::Time kEpoch = 1288834974657;
  // Ids below this one were handed out in sequence, and carry no time.
  constexpr int64_t kFirstTimed = 29'700'859'247;
  const int64_t number = base::parse_number<int64_t>(id).value_or(0);
  return number < kFirstTimed ? kEpoch : kEpoch + (number >> 22);
}

/// Two centuries. A longer delay is a mistake in the file.
constexpr double kLongestDelayMinutes = 1e8;

inline corpus::Time minutes_after(corpus::Time start, double minutes) { return start + std::llround(minutes * 60'000); }

}  // namespace hearsay::sources
