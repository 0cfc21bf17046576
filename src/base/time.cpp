#include "base/time.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/format.h"
#include "base/text.h"

namespace hearsay::base {
namespace {

struct Unit {
  std::string_view name;
  int64_t milliseconds;
};
constexpr std::array<Unit, 6> kUnits{
    {{"d", 86'400'000}, {"h", 3'600'000}, {"m", 60'000}, {"min", 60'000}, {"s", 1000}, {"ms", 1}}};

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789.";
  const std::string lowered = lower(trim(text));
  if (lowered == "0") return Duration(0);
  std::string_view rest = lowered;
  double total = 0;
  do {
    const size_t unit_begin = std::min(rest.find_first_not_of(kDigits), rest.size());
    const size_t unit_end = std::min(rest.find_first_of(kDigits, unit_begin), rest.size());
    const auto number = parse_number<double>(rest.substr(0, unit_begin));
    const auto* unit = std::ranges::find(kUnits, trim(rest.substr(unit_begin, unit_end - unit_begin)), &Unit::name);
    if (!number || unit == kUnits.end()) return std::nullopt;
    total += *number * static_cast<double>(unit->milliseconds);
    rest.remove_prefix(unit_end);
  } while (!rest.empty());
  if (total > 1e15) return std::nullopt;
  return Duration(std::llround(total));
}

std::string format_duration(Duration duration) {
  if (duration.count() == 0) return "0";
  const auto* unit = std::ranges::find_if(kUnits, [&](Unit u) { return duration.count() % u.milliseconds == 0; });
  return base::format("{}{}", duration.count() / unit->milliseconds, unit->name);
}

}  // namespace hearsay::base
