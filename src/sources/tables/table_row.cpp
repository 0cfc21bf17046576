#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "base/text.h"
#include "sources/tables/table_reader.h"

namespace hearsay::sources {
namespace {

using corpus::Kind;
using corpus::Part;

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

/// Matches 5.5E+17, 5,5E+17 and 5e+17, but not a hexadecimal id such as 5e17.
bool has_exponent(std::string_view id) {
  if (id.size() < 4 || !is_digits(id.substr(0, 1))) return false;
  const bool has_fraction = id[1] == '.' || id[1] == ',';
  const size_t mark = has_fraction ? id.find_first_of("eE") : 1;
  if (mark == std::string_view::npos || (id[mark] | 32) != 'e') return false;
  if (has_fraction && !is_digits(id.substr(2, mark - 2))) return false;
  const bool has_sign = id.substr(mark + 1).starts_with('+');
  return (has_fraction || has_sign) && is_digits(id.substr(mark + (has_sign ? 2 : 1)));
}

/// Parses 1234 and 1234.0, and digits in groups of three: 1,234 or 1.234 or 1 234.
std::optional<int64_t> whole_number(std::string_view text) {
  if (const auto plain = base::parse_number<int64_t>(text)) return plain;
  // No number is this long, and the search for groups takes quadratic time.
  if (text.size() > 64) return std::nullopt;
  for (const std::string_view zero : {".0", ",0", ".00", ",00"}) {
    if (text.ends_with(zero)) return whole_number(text.substr(0, text.size() - zero.size()));
  }
  for (const std::string_view mark : {",", ".", " ", "'", "\u00A0", "\u202F", "\u2019"}) {
    std::string_view head = text;
    std::string digits;
    for (; head.size() > 3 + mark.size() && head.substr(0, head.size() - 3).ends_with(mark);
         head.remove_suffix(3 + mark.size())) {
      digits.insert(0, head.substr(head.size() - 3));
    }
    if (!digits.empty() && head.size() <= 3 && head[0] != '0')
      return base::parse_number<int64_t>(std::string(head) + digits);
  }
  // R writes a hundred thousand as 1e+05.
  const double number = has_exponent(text) ? base::parse_number<double>(text).value_or(0.5) : 0.5;
  return number == std::floor(number) && number < 0x1p53 ? std::optional(static_cast<int64_t>(number)) : std::nullopt;
}

/// Whether `text` is one of the `spellings`, in any letter case.
bool is_any_of(std::string_view text, std::initializer_list<std::string_view> spellings) {
  return std::ranges::contains(spellings, base::lower(text));
}

}  // namespace

size_t TableRow::find(std::string_view column) const {
  return std::ranges::find(table_.bindings_, column, &ColumnMap::Binding::column) - table_.bindings_.begin();
}

void TableRow::refuse(std::string_view column, std::string_view cause) const {
  place_.refuse("{} {} {}", column, in_quotes(base::trim(text(column))), cause);
}

uint64_t TableRow::fingerprint() const {
  uint64_t hash = 0;
  for (const std::string_view cell : cells_) hash = base::mix(hash) + base::hash(cell);
  return hash;
}

std::string TableRow::cell(size_t index) const {
  std::string text(cells_[index]);
  if (text.ends_with(io::kListMark)) text.pop_back();
  std::ranges::replace(text, io::kListMark, '|');
  return text;
}

std::string_view TableRow::checked_cell(std::string_view column, bool allows_list) const {
  const size_t at = find(column);
  if (at == cells_.size()) {
    const std::string* constant = table_.constant(column);
    return constant == nullptr ? std::string_view() : *constant;
  }
  const std::string_view cell = cells_[at];
  if (table_.has_grid()) return cell;
  const std::string& theirs = table_.header_[table_.bindings_[at].position];
  // The whole column is like this, so leaving out its rows would not help.
  if (io::is_record(cell)) {
    throw io::UnskippableError(
        "{}: {} holds an object, where one value is needed; name one of its fields, as in --map {}={}.{}",
        place_.text(), theirs, column, theirs, cell.size() > 1 ? cell.substr(1) : "FIELD");
  }
  if (!allows_list && cell.ends_with(io::kListMark)) {
    throw io::UnskippableError("{}: {} holds a list, where one value is needed", place_.text(),
                               table_.bindings_[at].is_renamed ? base::format("--map {}={}", column, theirs) : theirs);
  }
  return cell;
}

std::string_view TableRow::text(std::string_view column) const { return checked_cell(column, false); }

std::string TableRow::name(std::string_view column) const {
  if (text(column).empty()) return "";
  UErrorCode status = U_ZERO_ERROR;
  std::string composed;
  icu::StringByteSink sink(&composed);
  const icu::Normalizer2* normaliser = icu::Normalizer2::getNFCInstance(status);
  if (normaliser != nullptr) normaliser->normalizeUTF8(0, base::trim(text(column)), sink, nullptr, status);
  if (U_FAILURE(status)) throw Error("cannot normalise text: {}", u_errorName(status));
  return composed;
}

std::string_view TableRow::value(std::string_view column) const {
  const std::string_view cell = base::trim(text(column));
  return cell == "-" || base::is_missing_mark(cell) ? "" : cell;
}

std::string_view TableRow::optional_text(std::string_view column) const {
  const std::string_view cell = text(column);
  return base::is_missing_mark(base::trim(cell)) ? "" : cell;
}

std::string TableRow::optional_name(std::string_view column) const { return value(column).empty() ? "" : name(column); }

std::string_view TableRow::exact_id(std::string_view column, std::string_view id) const {
  // A formula is the usual way to keep a spreadsheet from rounding a long number.
  if (id.size() > 3 && id.starts_with("=\"") && id.ends_with('"')) return id.substr(2, id.size() - 3);
  // A data frame turns a column of whole numbers that has gaps into reals.
  const bool was_real = id.ends_with(".0") && is_digits(id.substr(0, id.size() - 2));
  if (was_real && base::parse_number<double>(id).value_or(0x1p53) < 0x1p53) return id.substr(0, id.size() - 2);
  if (was_real || has_exponent(id)) {
    refuse(column, "has lost digits: a spreadsheet or a data frame took it for a number; export the column as text");
  }
  return id;
}

std::string_view TableRow::id(std::string_view column) const {
  const std::string_view cell = base::trim(text(column));
  if (cell.empty()) place_.refuse("{} is empty", column);
  return exact_id(column, cell);
}

std::string_view TableRow::reference(std::string_view column) const { return exact_id(column, value(column)); }

std::string_view TableRow::user() const {
  const std::string_view id = reference(table_.has("user") ? "user" : "author");
  return id == "[deleted]" ? "" : id;
}

corpus::Time TableRow::time(std::string_view column) const {
  const std::string_view cell = value(column);
  if (cell.empty()) return corpus::kNoTime;
  const DateStyle style = table_.date_style(column, cell);
  try {
    return io::parse_date(cell, style);
  } catch (const io::UnskippableError& error) {
    throw io::UnskippableError("{}: {} {}", place_.text(), column, error.what());
  } catch (const InputError& error) {
    place_.refuse("{} {}", column, error.what());
  }
}

int64_t TableRow::count(std::string_view column) const {
  const std::string_view cell = value(column);
  if (cell.empty()) return corpus::kUnknown;
  if (cell.size() > 4 && cell.size() <= 7 && cell.find('.') == cell.size() - 4 && cell.ends_with("000") &&
      cell[0] != '0') {
    refuse(column, "is ambiguous: the dot could mark thousands or decimals; write the number without it");
  }
  const auto number = whole_number(cell);
  if (!number || *number < corpus::kUnknown) refuse(column, "is not a whole number from 0 up");
  return *number;
}

int8_t TableRow::flag(std::string_view column) const {
  const std::string_view cell = value(column);
  if (cell.empty() || cell == "-1") return corpus::kUnknown;
  if (is_any_of(cell, {"true", "1", "yes", "t", "y", "1.0"})) return 1;
  if (is_any_of(cell, {"false", "0", "no", "f", "n", "0.0"})) return 0;
  refuse(column, "is not true or false");
}

float TableRow::real(std::string_view column) const {
  std::string cell(value(column));
  if (cell.empty()) return std::numeric_limits<float>::quiet_NaN();
  std::ranges::replace(cell, ',', '.');
  const auto number = base::parse_number<float>(cell);
  if (!number || !std::isfinite(*number)) refuse(column, "is not a number");
  return *number;
}

std::vector<std::string> TableRow::list(std::string_view column) const {
  std::string_view cell = checked_cell(column, true);
  const bool is_typed = cell.ends_with(io::kListMark);
  if (!is_typed) cell = value(column);
  // Data frames write a list as ['a', 'b'].
  const bool bracketed = !is_typed && cell.starts_with('[') && cell.ends_with(']');
  if (bracketed) cell = cell.substr(1, cell.size() - 2);
  const size_t bar = cell.find_first_of("|;");
  const char separator = is_typed ? io::kListMark : bracketed || bar == std::string_view::npos ? ',' : cell[bar];
  std::vector<std::string> items;
  for (std::string_view item : base::split(cell, separator)) {
    item = base::trim(item);
    if (bracketed && item.size() >= 2 && (item[0] == '\'' || item[0] == '"') && item.back() == item[0]) {
      item = item.substr(1, item.size() - 2);
    }
    if (!item.empty()) items.emplace_back(item);
  }
  return items;
}

std::optional<Part> part_named(std::string_view word) {
  if (is_any_of(word, {"", "unlabelled", "unlabeled"})) return Part::kNone;
  if (is_any_of(word, {"train", "training"})) return Part::kTrain;
  if (is_any_of(word, {"validation", "valid", "val", "dev"})) return Part::kValidation;
  if (is_any_of(word, {"test", "testing"})) return Part::kTest;
  return std::nullopt;
}

Part TableRow::part(std::string_view column) const {
  if (const auto part = part_named(value(column))) return *part;
  refuse(column, "is not train, validation or test");
}

std::optional<Kind> TableRow::kind(std::string_view column) const {
  const std::string_view cell = value(column);
  if (cell.empty()) return std::nullopt;
  if (is_any_of(cell, {"repost", "retweet"})) return Kind::kRepost;
  if (is_any_of(cell, {"reply", "comment"})) return Kind::kReply;
  if (is_any_of(cell, {"share", "tweet"})) return Kind::kShare;
  refuse(column, "is not share, repost or reply");
}

}  // namespace hearsay::sources
