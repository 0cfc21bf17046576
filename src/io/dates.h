#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace hearsay::io {

/// How to read a date that is ambiguous by itself.
enum class DateStyle { kUnknown, kDayFirst, kMonthFirst, kSeconds, kMilliseconds, kSpreadsheet };
/// The names of the styles, starting at kDayFirst.
constexpr std::array<std::string_view, 5> kDateStyleNames{"dmy", "mdy", "seconds", "milliseconds", "spreadsheet"};

/// Returns milliseconds since 1970, UTC. Reads ISO 8601, Unix time, and dates with numbers or English month names in
/// the usual orders. `zone` applies to a time that names none. Throws an InputError for a date that is unreadable,
/// impossible or ambiguous; the caller adds the file and the line.
int64_t parse_date(std::string_view text, DateStyle style = DateStyle::kUnknown, std::chrono::minutes zone = {});

/// Whether the text starts with a day and a month in either order, as 03/04/2020 and 3-4-2020 do.
bool has_day_order(std::string_view text);
/// kDayFirst for 25/04/2020, kMonthFirst for 04/25/2020, and otherwise kUnknown.
DateStyle shown_day_order(std::string_view text);

}  // namespace hearsay::io
