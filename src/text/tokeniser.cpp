#include "text/tokeniser.h"

#include <unicode/brkiter.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>

#include "base/error.h"

namespace hearsay::text {
namespace {

void check(UErrorCode status) {
  if (U_FAILURE(status)) throw Error("ICU failed: {}", u_errorName(status));
}

/// The character that `&name;` stands for, or 0.
UChar32 entity(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, char>, 6> kNamed{
      {{"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}, {"nbsp", ' '}}};
  for (const auto& [known, character] : kNamed) {
    if (name == known) return character;
  }
  if (!name.starts_with('#')) return 0;
  const bool hex = name.starts_with("#x");
  UChar32 code = 0;
  const auto parsed = std::from_chars(name.begin() + (hex ? 2 : 1), name.end(), code, hex ? 16 : 10);
  return parsed.ptr == name.end() && code > 0 && code <= UCHAR_MAX_VALUE ? code : 0;
}

std::string decode_entities(std::string_view text) {
  std::string decoded;
  for (size_t start = 0; (start = text.find('&')) != std::string_view::npos;) {
    const size_t length = text.substr(start, 10).find(';');
    const UChar32 code = length == std::string_view::npos ? 0 : entity(text.substr(start + 1, length - 1));
    decoded += text.substr(0, start);
    icu::UnicodeString(code != 0 ? code : '&').toUTF8String(decoded);
    text.remove_prefix(start + (code != 0 ? length + 1 : 1));
  }
  return decoded += text;
}

/// The length in bytes of the longest prefix whose characters all satisfy `accept`.
template <class Accept>
size_t run_length(std::string_view text, Accept accept) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  size_t end = 0;
  for (size_t next = 0; next < text.size(); end = next) {
    UChar32 character = 0;
    U8_NEXT(bytes, next, text.size(), character);  // NOLINT(bugprone-inc-dec-in-conditions)
    if (!accept(character)) break;
  }
  return end;
}

size_t link_length(std::string_view text) {
  if (!text.starts_with("http://") && !text.starts_with("https://") && !text.starts_with("www.")) return 0;
  // Chinese text follows a link without a space.
  return run_length(text, [](UChar32 c) { return c > ' ' && c < 0x7f; });
}

/// Ends a word where a link begins. If no space parts them, ICU's rules would join the word to the link's `http`.
size_t word_length(std::string_view text, size_t by_rules) {
  const size_t link = text.substr(0, by_rules).rfind("http");
  if (link == std::string_view::npos || link_length(text.substr(link)) == 0) return by_rules;
  return link > 1 && text[link - 1] == '.' ? link - 1 : link;
}

size_t mention_length(std::string_view text) {
  if (!text.starts_with('@')) return 0;
  return 1 + run_length(text.substr(1), [](UChar32 c) { return c == '_' || u_isalnum(c); });
}

/// A fast path that avoids ICU: the length of a word of ASCII letters and digits before a space, or else 0.
size_t plain_word_length(std::string_view text) {
  const auto end = std::ranges::find_if(text, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return end == text.end() || *end == ' ' ? end - text.begin() : 0;
}

icu::BreakIterator& word_breaks() {
  thread_local const std::unique_ptr<icu::BreakIterator> breaks = [] {
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<icu::BreakIterator> made(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
    check(status);
    return made;
  }();
  return *breaks;
}

}  // namespace

std::string fold(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  check(status);
  std::string folded;
  icu::StringByteSink<std::string> sink(&folded, static_cast<int32_t>(text.size()));
  folding->normalizeUTF8(0, text, sink, nullptr, status);
  check(status);
  constexpr std::string_view kCurly = "\u2019";
  for (size_t at = 0; (at = folded.find(kCurly, at)) != std::string::npos;) folded.replace(at, kCurly.size(), "'");
  return folded;
}

std::string plain(std::string_view text) {
  std::string folded = fold(decode_entities(text));
  for (size_t at = 0; (at = folded.find("http", at)) != std::string::npos; ++at) {
    if (const size_t link = link_length(std::string_view(folded).substr(at))) folded.replace(at, link, "url");
  }
  return folded;
}

bool is_unspaced(std::string_view text) {
  // One such character says as much as several letters, and links and names are in Latin letters anyway.
  constexpr int kWorth = 8;
  int64_t lead = 0;
  run_length(text, [&](UChar32 c) {
    if (c < 0 || !u_isalpha(c)) return true;
    const int32_t kind = c < 0x80 ? U_LB_ALPHABETIC : u_getIntPropertyValue(c, UCHAR_LINE_BREAK);
    lead += kind == U_LB_IDEOGRAPHIC || kind == U_LB_COMPLEX_CONTEXT ? kWorth : -1;
    return true;
  });
  return lead > 0;
}

bool is_word(std::string_view token) { return run_length(token, u_isalnum) > 0; }

std::vector<std::string> tokenise(std::string_view text, size_t limit) {
  const std::string folded = fold(decode_entities(text));
  icu::LocalUTextPointer source;
  const auto break_after = [&](size_t place) {
    if (source.isNull()) {
      UErrorCode status = U_ZERO_ERROR;
      source.adoptInstead(utext_openUTF8(nullptr, folded.data(), std::ssize(folded), &status));
      word_breaks().setText(source.getAlias(), status);
      check(status);
    }
    return word_breaks().following(static_cast<int32_t>(place));
  };

  std::vector<std::string> tokens;
  tokens.reserve(std::min(limit, folded.size() / 4));
  for (size_t begin = 0; begin < folded.size() && tokens.size() < limit;) {
    const std::string_view rest = std::string_view(folded).substr(begin);
    // A space may carry a combining mark.
    if (rest[0] == ' ' && (rest.size() == 1 || U8_IS_SINGLE(rest[1]))) {
      ++begin;
      continue;
    }
    if (const std::string_view word = rest.substr(0, plain_word_length(rest)); !word.empty()) {
      tokens.emplace_back(word == "url" ? kUrlToken : word);
      begin += word.size();
      continue;
    }
    const size_t link = link_length(rest);
    size_t length = std::max(link, mention_length(rest));
    if (length == 0) length = break_after(begin) - begin;
    if (link == 0) length = word_length(rest, length);
    const std::string_view token = rest.substr(0, length);
    begin += length;
    // Published data sets have their links replaced by the word URL.
    if (link > 0 || token == "url") {
      tokens.emplace_back(kUrlToken);
    } else if (run_length(token, [](UChar32 c) { return !u_isgraph(c); }) == 0) {
      tokens.emplace_back(token);
    }
  }
  return tokens;
}

}  // namespace hearsay::text
