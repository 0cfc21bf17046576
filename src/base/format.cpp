#include "base/format.h"

#include <array>
#include <charconv>
#include <cmath>

namespace hearsay::base {
namespace {

template <class T>
std::string shortest(T number, T exponent_from) {
  const bool plain = number == 0 || (std::abs(number) >= T(1e-4) && std::abs(number) < exponent_from);
  std::array<char, 32> text{};
  const auto notation = plain ? std::chars_format::fixed : std::chars_format::scientific;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number, notation).ptr};
}

}  // namespace

std::string vformat(std::string_view pattern, std::format_args args) { return std::vformat(pattern, args); }

std::string format_number(double number) { return shortest(number, 1e16); }
std::string format_number(float number) { return shortest(number, 1e7F); }

std::string hexadecimal(std::span<const uint8_t> bytes) {
  std::string text;
  for (const uint8_t byte : bytes) text += base::format("{:02x}", byte);
  return text;
}

}  // namespace hearsay::base
