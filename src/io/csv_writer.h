#pragma once

#include <ranges>
#include <string>
#include <string_view>

namespace hearsay::io {

/// Builds a CSV file. It quotes fields as needed, and puts an apostrophe before any text that a spreadsheet would run
/// as a formula. A number keeps all its digits, and NaN is an empty field.
class CsvWriter {
 public:
  /// Appends to the current row. Each argument is a text, a number, or a range of either.
  void add(const auto&... fields) { (add_field(fields), ...); }
  /// Appends the fields, and then ends the row.
  void end_row(const auto&... fields) {
    add(fields...);
    text_ += '\n';
    row_is_empty_ = true;
  }
  std::string finish() { return std::move(text_); }

 private:
  void add_field(std::string_view text);
  void add_field(double number);
  template <std::ranges::range Fields>
    requires(!std::convertible_to<Fields, std::string_view>)
  void add_field(const Fields& fields) {
    for (const auto& field : fields) add_field(field);
  }
  void separate();

  std::string text_;
  bool row_is_empty_ = true;
};

/// Removes the apostrophe that CsvWriter puts before a formula.
std::string_view unguard(std::string_view field);

}  // namespace hearsay::io
