#pragma once

#include <concepts>
#include <cstdint>
#include <format>
#include <span>
#include <string>
#include <string_view>

namespace hearsay::base {

std::string vformat(std::string_view pattern, std::format_args args);

/// std::format, with its formatters compiled once. As C++23, GCC 16 spends 3 s on them in each file that calls it.
template <class... Args>
std::string format(std::format_string<Args...> pattern, Args&&... args) {
  return base::vformat(pattern.get(), std::make_format_args(args...));
}

/// A number as Hearsay's files hold it: the fewest digits that read back exactly, with an exponent only below 0.0001
/// or above the type's precision. `{}` would write 0.0001 as 1e-04, and 100000 as 1e+05.
std::string format_number(double number);
std::string format_number(float number);

/// Writes each byte as two hexadecimal digits.
std::string hexadecimal(std::span<const uint8_t> bytes);

/// The items, with `separator` between them. Real numbers are written by format_number.
std::string join(auto&& items, std::string_view separator) {
  std::string text;
  for (bool first = true; const auto& item : items) {
    if (!first) text += separator;
    first = false;
    if constexpr (std::floating_point<std::remove_cvref_t<decltype(item)>>) {
      text += format_number(item);
    } else {
      text += base::format("{}", item);
    }
  }
  return text;
}

}  // namespace hearsay::base
