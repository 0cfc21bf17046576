#include "io/read_report.h"

#include "base/format.h"
#include "io/file.h"

namespace hearsay::io {

void ReadReport::add(Tallies& tallies, std::string_view what, std::string_view where, int64_t count) {
  if (count == 0) return;
  auto found = tallies.find(what);
  if (found == tallies.end()) found = tallies.emplace(what, Tally{.first = std::string(where)}).first;
  found->second.count += count;
}

void ReadReport::add(Tallies& tallies, std::string_view what, const Place& place, int64_t count) {
  if (count != 0) add(tallies, what, tallies.contains(what) ? "" : place.text(), count);
}

void ReadReport::merge(const ReadReport& later) {
  for (const auto& [what, tally] : later.skipped_) skip(what, tally.first, tally.count);
  for (const auto& [what, tally] : later.noted_) note(what, tally.first, tally.count);
}

std::string ReadReport::text() const {
  std::string lines;
  for (const auto& [verb, tallies] : {std::pair("skipped", &skipped_), std::pair("kept", &noted_)}) {
    for (const auto& [what, tally] : *tallies) {
      lines += base::format("{} {}: {} (first: {})\n", verb, what, tally.count, tally.first);
    }
  }
  return lines;
}

}  // namespace hearsay::io
