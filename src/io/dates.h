#pragma once

#include <array>
#include <bitset>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace hearsay::io {

/// How to read a date that is ambiguous by itself.
enum class DateStyle { kUnknown, kDayFirst, kMonthFirst, kYearFirst, kSeconds, kMilliseconds, kSpreadsheet };
/// The names of the styles, starting at kDayFirst.
constexpr std::array<std::string_view, 6> kDateStyleNames{"dmy",     "mdy",          "ymd",
                                                          "seconds", "milliseconds", "spreadsheet"};

/// Returns milliseconds since 1970, UTC. Reads ISO 8601, Unix time, and dates with numbers or English month names in
/// the usual orders. `zone` applies to a time that names none. Throws an InputError for a date that is unreadable,
/// impossible or ambiguous; the caller adds the file and the line.
int64_t parse_date(std::string_view text, DateStyle style = DateStyle::kUnknown, std::chrono::minutes zone = {});

/// A set of the styles kDayFirst, kMonthFirst and kYearFirst, with a bit for each in that order.
using DateOrders = std::bitset<3>;

/// The orders in which a date such as 03/04/2020 or 21-3-09 is in the calendar. None for any other kind of text.
DateOrders possible_orders(std::string_view text);
/// The one style in the set, or else kUnknown.
DateStyle only_order(DateOrders orders);

}  // namespace hearsay::io
