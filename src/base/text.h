#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hearsay::base {

std::string_view trim(std::string_view text);
/// Changes ASCII letters only.
std::string lower(std::string_view text);
/// Empty pieces are kept.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The pieces between runs of white space.
std::vector<std::string_view> words(std::string_view text);

/// Whether it is one of the words that programs write for a missing value, such as NA, NaN or NULL.
bool is_missing_mark(std::string_view text);
/// Makes text safe for a terminal by escaping each control code, as in `\u001b`. That is also JSON's escape, so JSON
/// stays valid. Line breaks and tabs are kept.
std::string printable(std::string_view text);
/// Quotes a word as a shell needs it, for a command that the user may paste.
std::string shell_word(const std::string& word);
/// A count with the right form of its noun: "1 story", "2 stories".
std::string counted(int64_t count, std::string_view one, std::string_view many);

/// Empty unless the whole text is one number.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// ` (did you mean "x"?)` for the nearest candidate, or an empty string if none is near.
std::string suggestion(std::string_view wrong, const std::vector<std::string>& candidates);

}  // namespace hearsay::base
