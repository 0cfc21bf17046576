#include "base/text.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/format.h"

namespace hearsay::base {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(kSpace);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    pieces.push_back(text.substr(0, end));
  }
  pieces.push_back(text);
  return pieces;
}

std::vector<std::string_view> words(std::string_view text) {
  std::vector<std::string_view> pieces;
  for (size_t begin = 0; (begin = text.find_first_not_of(kSpace, begin)) != std::string_view::npos;) {
    pieces.push_back(text.substr(begin, text.find_first_of(kSpace, begin) - begin));
    begin += pieces.back().size();
  }
  return pieces;
}

bool is_missing_mark(std::string_view text) {
  constexpr std::array<std::string_view, 12> kMarks{"NA",   "N/A",  "n/a",  "#N/A", "NaN",  "nan",
                                                    "NULL", "null", "None", "NaT",  "<NA>", "\\N"};
  return text.size() <= 4 && std::ranges::contains(kMarks, text);
}

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    // U+0080 to U+009F are control codes too.
    const bool is_high_control = byte == 0xc2 && i + 1 < text.size() && (text[i + 1] & 0xe0) == 0x80;
    if (is_high_control) {
      shown += base::format("\\u{:04x}", static_cast<uint8_t>(text[++i]));
    } else if ((byte < 0x20 && byte != '\n' && byte != '\t') || byte == 0x7f) {
      shown += base::format("\\u{:04x}", byte);
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string shell_word(const std::string& word) {
  if (std::ranges::all_of(
          word, [](unsigned char c) { return std::isalnum(c) || c == '/' || c == '.' || c == '-' || c == '_'; }))
    return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

std::string counted(int64_t count, std::string_view one, std::string_view many) {
  return base::format("{} {}", count, count == 1 ? one : many);
}

std::string suggestion(std::string_view wrong, const std::vector<std::string>& candidates) {
  const std::string typed = lower(wrong.substr(0, 100));
  const auto distance = [&](const std::string& candidate) {
    return candidate.ends_with("." + typed) ? 1 : edit_distance(typed, lower(candidate));
  };
  const auto nearest = std::ranges::min_element(candidates, {}, distance);
  if (nearest == candidates.end() || distance(*nearest) > 1 + typed.size() / 4) return "";
  return base::format(" (did you mean \"{}\"?)", *nearest);
}

}  // namespace hearsay::base
