#include "io/dates.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "io/file.h"

namespace hearsay::io {
namespace {

namespace chrono = std::chrono;

constexpr std::string_view kDigits = "0123456789";
constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};
constexpr std::array<std::string_view, 7> kFillers{"t", "st", "nd", "rd", "th", "at", "of"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }

/// Collects a date's fields from left to right, and interprets them only once all are known.
class DateParser {
 public:
  DateParser(std::string_view text, DateStyle style, chrono::minutes zone)
      : text_(base::trim(text)), rest_(text_), style_(style), zone_(zone) {}

  int64_t parse() {
    if (const auto number = base::parse_number<double>(text_); number && !is_compact_date())
      return from_number(*number);
    while (!rest_.empty()) {
      if (is_digit(rest_[0])) {
        read_number();
      } else if (is_letter(rest_[0])) {
        read_word();
      } else if (!read_offset()) {
        read_separator();
      }
    }
    const chrono::year_month_day date = calendar_date();
    if (!date.ok())
      refuse(style_ == DateStyle::kDayFirst     ? "is not in the calendar, read day first"
             : style_ == DateStyle::kMonthFirst ? "is not in the calendar, read month first"
                                                : "is not in the calendar");
    if (hour_ > 24 || minute_ > 59 || second_ > 60 || (hour_ == 24 && minute_ + second_ > 0)) {
      refuse("has no such time of day");
    }
    const auto time = chrono::sys_days(date) + chrono::hours(hour_) + chrono::minutes(minute_) - zone_ +
                      chrono::seconds(second_) + chrono::milliseconds(millisecond_);
    return time.time_since_epoch().count();
  }

 private:
  struct Number {
    int value = 0;
    size_t digits = 0;
  };

  [[noreturn]] void refuse(
      std::string_view cause = "is not a date; write it as 2020-04-03 or 2020-04-03T12:30:00Z") const {
    throw InputError("{} {}", in_quotes(text_), cause);
  }

  /// Whether the text is like 20200403 or 20200403123000. As Unix times, those would lie in 1970 or centuries ahead.
  bool is_compact_date() const {
    return style_ < DateStyle::kSeconds && (text_.size() == 8 || text_.size() == 12 || text_.size() == 14) &&
           (text_.starts_with("19") || text_.starts_with("20")) && std::ranges::all_of(text_, is_digit);
  }

  int64_t from_number(double number) const {
    if (text_.find_first_of("eE") != std::string_view::npos && text_.size() < 13) {
      refuse("was rounded by a spreadsheet; export the column as a date or as text");
    }
    double milliseconds = number;
    if (style_ == DateStyle::kSpreadsheet) {
      // A spreadsheet counts days from 1899-12-30, and saves too few decimals for milliseconds.
      milliseconds = std::round((number - 25569) * 86400) * 1000;
    } else if (style_ == DateStyle::kSeconds) {
      milliseconds = number * 1000;
    } else if (style_ != DateStyle::kMilliseconds) {
      if (number < 1e8) {
        refuse(
            "is ambiguous: it is too small for a Unix time; write a date, or import with --dates seconds, "
            "milliseconds or spreadsheet");
      }
      // Seconds, milliseconds, microseconds and nanoseconds do not overlap between 1973 and 5138.
      milliseconds = number * (number < 1e11 ? 1e3 : number < 1e14 ? 1 : number < 1e17 ? 1e-3 : 1e-6);
    }
    if (!(std::abs(milliseconds) < 1e14)) refuse();
    return std::llround(milliseconds);
  }

  bool take(std::string_view prefix) {
    const bool found = rest_.starts_with(prefix);
    if (found) rest_.remove_prefix(prefix.size());
    return found;
  }

  size_t digits_ahead() const { return std::ranges::find_if_not(rest_, is_digit) - rest_.begin(); }

  Number take_digits(size_t most) {
    Number number{.digits = std::min(digits_ahead(), most)};
    if (number.digits == 0) refuse();
    for (const char digit : rest_.substr(0, number.digits)) number.value = 10 * number.value + digit - '0';
    rest_.remove_prefix(number.digits);
    return number;
  }

  void add(Number number) {
    if (count_ == numbers_.size()) refuse();
    numbers_[count_++] = number;
  }

  void read_number() {
    const size_t digits = digits_ahead();
    if (count_ + (month_ > 0 ? 1 : 0) == 3 || rest_.substr(digits).starts_with(':')) return read_clock();
    if (count_ == 0 && digits >= 8) {
      for (const size_t width : {4, 2, 2}) add(take_digits(width));
      return;
    }
    if (digits > 4 || digits == 3) refuse();
    add(take_digits(digits));
  }

  void read_clock() {
    if (has_clock_) refuse();
    has_clock_ = true;
    const auto has_next_part = [&] { return take(":") || take(".") || digits_ahead() > 0; };
    hour_ = take_digits(2).value;
    if (!has_next_part()) return;
    minute_ = take_digits(2).value;
    if (!has_next_part()) return;
    second_ = take_digits(2).value;
    if (rest_.size() > 1 && is_digit(rest_[1]) && (take(".") || take(","))) {
      const Number fraction = take_digits(3);
      millisecond_ = fraction.value * (fraction.digits == 1 ? 100 : fraction.digits == 2 ? 10 : 1);
      rest_.remove_prefix(digits_ahead());
    } else if (digits_ahead() > 0) {
      refuse();
    }
  }

  bool read_offset() {
    const bool west = rest_[0] == '-';
    if (!has_clock_ || !(take("+") || take("-"))) return false;
    const int hours = take_digits(digits_ahead() == 3 ? 1 : 2).value;
    const int minutes = take(":") || digits_ahead() > 0 ? take_digits(2).value : 0;
    if (hours > 14 || minutes > 59) refuse("has no such time zone");
    zone_ = chrono::minutes((west ? -1 : 1) * (60 * hours + minutes));
    return true;
  }

  void read_word() {
    const std::string word = base::lower({rest_.begin(), std::ranges::find_if_not(rest_, is_letter)});
    rest_.remove_prefix(word.size());
    const auto abbreviates = [&](std::string_view name) { return word.size() >= 3 && name.starts_with(word); };
    if (word == "z" || word == "utc" || word == "gmt") {
      zone_ = {};
    } else if (std::ranges::contains(kFillers, word) || std::ranges::any_of(kWeekdays, abbreviates)) {
      return;
    } else if (const auto* month = std::ranges::find_if(kMonths, abbreviates); month != kMonths.end() && month_ == 0) {
      month_ = static_cast<int>(month - kMonths.begin()) + 1;
    } else if (word == "am" || word == "pm" || ((word == "a" || word == "p") && take(".m"))) {
      if (!has_clock_ || hour_ > 12) refuse("has no such time of day");
      hour_ = hour_ % 12 + (word[0] == 'p' ? 12 : 0);
    } else if (has_clock_ && word.size() <= 4 && word.ends_with('t')) {
      refuse("is ambiguous: a time zone's letters stand for several offsets; write the offset, as in -05:00");
    } else {
      refuse();
    }
  }

  void read_separator() {
    if (count_ == 1) separator_ = rest_[0];
    // The last two are no-break spaces, which newer systems put before AM and PM.
    for (const std::string_view mark : {"-", " ", "/", ".", ",", "年", "月", "日", "\u00A0", "\u202F"}) {
      if (take(mark)) return;
    }
    refuse();
  }

  chrono::year_month_day calendar_date() const {
    const auto date = [&](Number year, int month, Number day) {
      if (year.digits < 2 || day.digits > 2 || month > 12) return chrono::year_month_day(chrono::year(0) / 0 / 0);
      return chrono::year(year.value + (year.digits == 4 ? 0 : year.value < 69 ? 2000 : 1900)) / month / day.value;
    };
    const auto& [first, second, third] = numbers_;
    if (count_ != (month_ > 0 ? 2 : 3)) refuse();
    if (month_ > 0) return first.digits == 4 ? date(first, month_, second) : date(second, month_, first);
    if (first.digits == 4) return date(first, second.value, third);

    DateStyle order = style_;
    if (order != DateStyle::kDayFirst && order != DateStyle::kMonthFirst) {
      if (third.digits < 4 && separator_ == '-') {
        refuse("is ambiguous: the year could come first or last; write it with four digits");
      }
      // No country writes the month first with dots.
      order = separator_ == '.' || first.value == second.value ? DateStyle::kDayFirst : shown_day_order(text_);
    }
    if (order == DateStyle::kUnknown) {
      refuse(
          "is ambiguous: the day or the month could come first; write it as year-month-day, or import with --dates dmy "
          "or --dates mdy");
    }
    return order == DateStyle::kDayFirst ? date(third, second.value, first) : date(third, first.value, second);
  }

  std::string_view text_;
  std::string_view rest_;
  DateStyle style_;
  chrono::minutes zone_;
  std::array<Number, 3> numbers_;
  size_t count_ = 0;
  /// The separator that follows the first number.
  char separator_ = 0;
  /// Set only by a month's name.
  int month_ = 0;
  bool has_clock_ = false;
  int hour_ = 0;
  int minute_ = 0;
  int second_ = 0;
  int millisecond_ = 0;
};

}  // namespace

int64_t parse_date(std::string_view text, DateStyle style, chrono::minutes zone) {
  return DateParser(text, style, zone).parse();
}

bool has_day_order(std::string_view text) {
  const size_t end = text.find_first_not_of(kDigits);
  return (end == 1 || end == 2) && (text[end] == '/' || text[end] == '-') && text.size() > end + 1 &&
         is_digit(text[end + 1]);
}

DateStyle shown_day_order(std::string_view text) {
  if (!has_day_order(text)) return DateStyle::kUnknown;
  const auto leading = [](std::string_view part) {
    return base::parse_number<int>(part.substr(0, part.find_first_not_of(kDigits))).value_or(0);
  };
  if (leading(text) > 12) return DateStyle::kDayFirst;
  return leading(text.substr(text.find_first_not_of(kDigits) + 1)) > 12 ? DateStyle::kMonthFirst : DateStyle::kUnknown;
}

}  // namespace hearsay::io
