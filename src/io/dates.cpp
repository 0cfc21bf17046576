#include "io/dates.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "io/damage.h"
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

struct Number {
  int value = 0;
  size_t digits = 0;
};

chrono::year_month_day make_date(Number year, int month, Number day) {
  if (year.digits < 2 || day.digits > 2 || month > 12) return chrono::year(0) / 0 / 0;
  return chrono::year(year.value + (year.digits == 4 ? 0 : year.value < 69 ? 2000 : 1900)) / month / day.value;
}

chrono::year_month_day make_date(const std::array<Number, 3>& numbers, DateStyle order) {
  const auto& [first, second, third] = numbers;
  if (order == DateStyle::kYearFirst) return make_date(first, second.value, third);
  return order == DateStyle::kDayFirst ? make_date(third, second.value, first) : make_date(third, first.value, second);
}

DateStyle style_of(size_t order) { return static_cast<DateStyle>(order + 1); }

DateOrders orders_of(const std::array<Number, 3>& numbers, char separator) {
  DateOrders orders;
  for (size_t order = 0; order < orders.size(); ++order) {
    // No country writes the month first with dots.
    const bool is_used = separator != '.' || style_of(order) != DateStyle::kMonthFirst;
    orders[order] = is_used && make_date(numbers, style_of(order)).ok();
  }
  return orders;
}

/// Whether the digits are a year of four digits, a month and a day, and perhaps then hours, minutes and seconds.
bool is_compact_date(std::string_view digits) {
  const auto part = [&](size_t at, size_t size) {
    return at < digits.size() ? base::parse_number<int>(digits.substr(at, size)).value_or(99) : 0;
  };
  return (part(0, 2) == 19 || part(0, 2) == 20) && make_date({part(0, 4), 4}, part(4, 2), {part(6, 2), 2}).ok() &&
         part(8, 2) < 24 && part(10, 2) < 60 && part(12, 2) < 60;
}

/// Collects a date's fields from left to right, and interprets them only once all are known.
class DateParser {
 public:
  DateParser(std::string_view text, DateStyle style, chrono::minutes zone)
      : text_(base::trim(text)), rest_(text_), style_(style), zone_(zone) {}

  int64_t parse() {
    if (const auto number = base::parse_number<double>(text_); number && !read_as_compact_date())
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
             : style_ == DateStyle::kYearFirst  ? "is not in the calendar, read year first"
                                                : "is not in the calendar");
    if (hour_ > 24 || minute_ > 59 || second_ > 60 || (hour_ == 24 && minute_ + second_ > 0)) {
      refuse("has no such time of day");
    }
    const auto time = chrono::sys_days(date) + chrono::hours(hour_) + chrono::minutes(minute_) - zone_ +
                      chrono::seconds(second_) + chrono::milliseconds(millisecond_);
    return time.time_since_epoch().count();
  }

 private:
  [[noreturn]] void refuse(
      std::string_view cause = "is not a date; write it as 2020-04-03 or 2020-04-03T12:30:00Z") const {
    throw InputError("{} {}", in_quotes(text_), cause);
  }

  [[noreturn]] void ask_to_choose(std::string_view choices) const {
    throw UnskippableError("{} is ambiguous: {}", in_quotes(text_), choices);
  }

  /// Whether a number is a date with no separators, and not a Unix time.
  bool read_as_compact_date() {
    if (style_ >= DateStyle::kSeconds || !std::ranges::all_of(text_, is_digit)) return false;
    const size_t size = text_.size();
    // Until 2030, Unix times in seconds start with 18 or less.
    const bool is_usual_time = size == 10 && text_ < "19";
    const bool has_long_year = (size == 8 || size == 10 || size == 12 || size == 14) && is_compact_date(text_);
    const bool has_short_year = (size == 6 || size == 10 || size == 12) && !is_usual_time && !has_long_year &&
                                is_compact_date(base::format("20{}", text_));
    if (size == 17 && is_compact_date(text_)) {
      rest_ = expanded_ = base::format("{}.{}", text_.substr(0, 14), text_.substr(14));
      return true;
    }
    if ((has_short_year || (has_long_year && size == 10)) && style_ != DateStyle::kYearFirst) {
      ask_to_choose(
          base::format("it could be a date with no separators, or a Unix time; import with --dates "
                       "ymd or --dates {}",
                       size == 12 ? "milliseconds" : "seconds"));
    }
    if (has_short_year) rest_ = expanded_ = base::format("20{}", text_);
    // As Unix times, 20200403 and 20200403123000 would lie in 1970 or centuries ahead.
    const bool is_like_date =
        size != 10 && size % 2 == 0 && size >= 8 && size <= 14 && (text_.starts_with("19") || text_.starts_with("20"));
    return has_short_year || has_long_year || is_like_date ||
           (size == 10 && !is_usual_time && style_ == DateStyle::kYearFirst);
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
      starts_with_month_ = count_ == 0;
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
    const auto& [first, second, third] = numbers_;
    if (count_ != (month_ > 0 ? 2 : 3)) refuse();
    const bool starts_with_year = first.digits == 4 || (style_ == DateStyle::kYearFirst &&
                                                        numbers_[count_ - 1].digits < 4 && !starts_with_month_);
    if (month_ > 0) return starts_with_year ? make_date(first, month_, second) : make_date(second, month_, first);
    if (starts_with_year) return make_date(numbers_, DateStyle::kYearFirst);
    if (style_ == DateStyle::kDayFirst || style_ == DateStyle::kMonthFirst) return make_date(numbers_, style_);

    const DateOrders orders = orders_of(numbers_, separator_);
    std::vector<chrono::year_month_day> dates;
    std::vector<std::string> choices;
    for (size_t order = 0; order < orders.size(); ++order) {
      if (orders[order]) dates.push_back(make_date(numbers_, style_of(order)));
    }
    if (dates.empty()) return chrono::year(0) / 0 / 0;
    if (std::ranges::count(dates, dates[0]) == std::ssize(dates)) return dates[0];
    for (size_t order = 0; order < orders.size(); ++order) {
      if (!orders[order]) continue;
      choices.push_back(base::format("--dates {} for {:%F}", kDateStyleNames[order], dates[choices.size()]));
    }
    ask_to_choose(
        base::format("{}; write it as 2020-04-03, or import with {}",
                     orders[2] ? "the year could come first or last" : "the day or the month could come first",
                     base::join(choices, " or ")));
  }

  std::string_view text_;
  std::string_view rest_;
  /// What `rest_` points into, if a compact date had to be rewritten.
  std::string expanded_;
  DateStyle style_;
  chrono::minutes zone_;
  std::array<Number, 3> numbers_;
  size_t count_ = 0;
  /// The separator that follows the first number.
  char separator_ = 0;
  /// Set only by a month's name.
  int month_ = 0;
  bool starts_with_month_ = false;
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

DateOrders possible_orders(std::string_view text) {
  std::array<Number, 3> numbers;
  char separator = 0;
  for (Number& number : numbers) {
    number.digits = std::min(text.find_first_not_of(kDigits), text.size());
    const bool is_last = &number == &numbers.back();
    if (number.digits == 0 || (number.digits > 2 && !(is_last && number.digits == 4))) return {};
    number.value = *base::parse_number<int>(text.substr(0, number.digits));
    if (is_last) break;
    separator = number.digits < text.size() ? text[number.digits] : '\0';
    if (separator != '/' && separator != '-' && separator != '.') return {};
    text.remove_prefix(number.digits + 1);
  }
  // 03.04.2020 has only one reading, and says nothing of the dates that have other separators.
  return separator == '.' && numbers[2].digits == 4 ? DateOrders() : orders_of(numbers, separator);
}

DateStyle only_order(DateOrders orders) {
  return orders.count() == 1 ? style_of(std::countr_zero(orders.to_ulong())) : DateStyle::kUnknown;
}

}  // namespace hearsay::io
