#include "report/markup.h"

namespace hearsay::report {
namespace {

/// Counts a character at its first byte. Those from U+3000 up are mostly square: Chinese, kana and emoji.
double width_of_byte(unsigned char byte) { return byte >= 0xE3 ? 1 : (byte & 0xC0) == 0x80 ? 0 : 0.58; }

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    if (c == '&') {
      safe += "&amp;";
    } else if (c == '<') {
      safe += "&lt;";
    } else if (c == '>') {
      safe += "&gt;";
    } else if (c == '"') {
      safe += "&quot;";
    } else {
      // XML forbids control characters, even as references.
      safe += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return safe;
}

double width_of(std::string_view text) {
  double ems = 0;
  for (const char c : text) ems += width_of_byte(c);
  return ems;
}

std::string shortened(std::string_view text, double ems) {
  if (width_of(text) <= ems + 0.01) return std::string(text);
  size_t end = 0;
  for (ems -= 1; end < text.size() && (ems -= width_of_byte(text[end])) >= 0;) ++end;
  return std::string(text.substr(0, end)) + "…";
}

}  // namespace hearsay::report
