#include "corpus/labels.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/text.h"

namespace hearsay::corpus {
namespace {

/// Trims Unicode spaces as well as ASCII ones.
std::string_view trimmed(std::string_view label) {
  for (size_t before = 0; before != label.size();) {
    before = label.size();
    label = base::trim(label);
    for (const std::string_view space : {"\u00A0", "\u2007", "\u2009", "\u200B", "\u202F", "\u3000"}) {
      if (label.starts_with(space)) label.remove_prefix(space.size());
      if (label.ends_with(space)) label.remove_suffix(space.size());
    }
  }
  return label;
}

}  // namespace

std::string label_key(std::string_view label) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (U_FAILURE(status)) throw Error("cannot normalise text: {}", u_errorName(status));
  icu::UnicodeString folded = folding->normalize(icu::UnicodeString::fromUTF8(label), status).trim();
  const auto is_gap = [&](int32_t at) { return folded[at] == u' ' || u_hasBinaryProperty(folded[at], UCHAR_DASH); };
  icu::UnicodeString joined;
  for (int32_t at = 0; at < folded.length();) {
    int32_t end = at;
    while (end < folded.length() && is_gap(end)) ++end;
    const bool is_between_letters = end > at && u_isalpha(folded.char32At(at - 1)) && u_isalpha(folded.char32At(end));
    end = std::max(end, at + 1);
    if (!is_between_letters) joined.append(folded, at, end - at);
    at = end;
  }
  std::string key;
  joined.toUTF8String(key);
  const size_t point = key.find_last_not_of('0');
  const bool is_whole_real = point != std::string::npos && point > 0 && point + 1 < key.size() && key[point] == '.' &&
                             key.find_first_not_of("+-0123456789") == point;
  return is_whole_real ? key.substr(0, point) : key;
}

void LabelColumn::add(const std::string& label) {
  const auto [entry, is_new] = numbers_.try_emplace(std::string(trimmed(label)), spellings_.size());
  if (is_new) spellings_.push_back(entry->first);
  of_story_.push_back(entry->second);
}

void LabelColumn::rename(const std::string& from, const std::string& to) {
  if (const auto entry = numbers_.extract(from)) spellings_[entry.mapped()] = to;
}

LabelColumn::Resolved LabelColumn::resolve() const {
  std::vector<int64_t> counts(spellings_.size());
  for (const int32_t spelling : of_story_) ++counts[spelling];
  const auto is_missing = [&](const std::string& spelling) {
    // These two mean a missing value, unless another label shows that they are classes.
    if (spelling == "-") return !numbers_.contains("+");
    if (spelling == "None") return !numbers_.contains("none") && !numbers_.contains("NONE");
    const std::string small = base::lower(spelling);
    return base::is_missing_mark(spelling) || small == "na" || small == "n/a" || small == "nan" || small == "null";
  };
  // A tie goes to the shorter spelling, and then to lower case, so the order of the rows does not matter.
  const auto preference = [&](int32_t spelling) {
    return std::tuple(counts[spelling], -std::ssize(spellings_[spelling]), std::string_view(spellings_[spelling]));
  };
  std::vector<std::string> keys;
  std::unordered_map<std::string, int32_t> commonest;
  for (const auto [number, spelling] : std::views::enumerate(spellings_)) {
    keys.push_back(is_missing(spelling) ? "" : label_key(spelling));
    int32_t& chosen = commonest.try_emplace(keys.back(), number).first->second;
    if (preference(number) > preference(chosen)) chosen = number;
  }
  Resolved resolved;
  std::vector<std::string_view> names;
  for (const auto [spelling, key, count] : std::views::zip(spellings_, keys, counts)) {
    names.push_back(key.empty() ? std::string_view() : spellings_[commonest[key]]);
    if (names.back() != spelling) resolved.changes[{spelling, std::string(names.back())}] = count;
  }
  for (const int32_t spelling : of_story_) resolved.labels.push_back(names[spelling]);
  return resolved;
}

}  // namespace hearsay::corpus
