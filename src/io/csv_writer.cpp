#include "io/csv_writer.h"

#include <cmath>
#include <utility>

#include "base/format.h"
#include "base/text.h"

namespace hearsay::io {
namespace {

bool looks_like_formula(std::string_view text) {
  const size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos && std::string_view("=+-@\t\r").contains(text[first]) &&
         !base::parse_number<double>(text);
}

}  // namespace

void CsvWriter::separate() {
  if (!std::exchange(row_is_empty_, false)) text_ += ',';
}

void CsvWriter::add_field(std::string_view text) {
  separate();
  const bool is_quoted = text.find_first_of(",;\"\t\r\n") != std::string_view::npos;
  if (is_quoted) text_ += '"';
  if (looks_like_formula(text)) text_ += '\'';
  for (const char c : text) text_.append(c == '"' ? 2 : 1, c);
  if (is_quoted) text_ += '"';
}

void CsvWriter::add_field(double number) {
  separate();
  if (!std::isnan(number)) text_ += base::format_number(number);
}

std::string_view unguard(std::string_view field) {
  return field.starts_with('\'') && looks_like_formula(field.substr(1)) ? field.substr(1) : field;
}

}  // namespace hearsay::io
