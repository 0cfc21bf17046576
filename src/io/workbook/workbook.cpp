#include "io/workbook/workbook.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <ranges>

#include "base/text.h"
#include "io/json_reader.h"
#include "io/workbook/formats.h"

namespace hearsay::io {
namespace {

/// What a cell takes besides its text.
constexpr int64_t kBytesACell = 16;

std::string date_text(double days_since_1970) {
  namespace chrono = std::chrono;
  const chrono::sys_time<chrono::milliseconds> time(chrono::milliseconds(std::llround(days_since_1970 * 86'400'000)));
  if (time == chrono::floor<chrono::days>(time)) return base::format("{:%F}", time);
  const auto whole = chrono::floor<chrono::seconds>(time);
  return time == whole ? base::format("{:%F %T}", whole) : base::format("{:%F %T}", time);
}

}  // namespace

void WorkbookBuilder::add_number_format(int64_t id, std::string_view code) {
  bool is_date = false;
  for (size_t at = 0; at < code.size() && !is_date; ++at) {
    const char c = code[at];
    // Quoted text, a colour or locale in brackets, and an escaped character are no part of a date.
    if (c == '"' || c == '[') at = std::min(code.find(c == '"' ? '"' : ']', at + 1), code.size());
    if (c == '\\' || c == '_' || c == '*') ++at;
    is_date = std::string_view("ymdhsYMDHS").contains(c);
  }
  is_date_format_[id] = is_date;
}

bool WorkbookBuilder::shows_date(int64_t style) const {
  if (style < 0 || style >= std::ssize(styles_)) return false;
  const int64_t id = styles_[style];
  if (const auto found = is_date_format_.find(id); found != is_date_format_.end()) return found->second;
  // The built-in formats of dates, the East Asian ones included.
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) || (id >= 50 && id <= 58);
}

void WorkbookBuilder::check_cell_size(std::string_view text) const {
  if (std::ssize(text) <= limits::kRowBytes) return;
  throw InputError("{}: a cell is longer than the limit of {} MiB", file_.path(), limits::kRowBytes / limits::kMiB);
}

std::string_view WorkbookBuilder::keep(std::string text) {
  if (text.empty()) return "";
  check_cell_size(text);
  kept_bytes_ += std::ssize(text) + kBytesACell;
  if (kept_bytes_ > limits::kWorkbookBytes) refuse_size();
  return workbook_->texts.emplace_back(std::move(text));
}

std::string_view WorkbookBuilder::number(double value, int64_t style) {
  constexpr double kDayAfter9999 = 2'958'466;
  if (value >= 1 && value < kDayAfter9999 && shows_date(style)) return keep(date_text(value - day_of_1970_));
  const std::string_view text = keep(number_text(value));
  if (value >= 1e15 && value < 0x1p53) {
    keeps_16_digits_ |= std::fmod(value, 10) != 0;
    if (!keeps_16_digits_) maybe_rounded_[text.data()] = value;
  }
  return text;
}

void WorkbookBuilder::set(int64_t row, int64_t column, std::string_view kept_text) {
  if (kept_text.empty()) return;
  if (workbook_->sheets.empty() || row < 0 || column < 0) refuse("a cell lies outside every sheet");
  Place{&file_, row + 1}.check_column_count(column + 1);
  auto& rows = workbook_->sheets.back().rows;
  auto& cells = rows.try_emplace(rows.end(), row + 1)->second;
  // One stored text can fill any number of cells, so the file's size does not bound this.
  const int64_t added = std::max<int64_t>(0, column + 1 - std::ssize(cells));
  cell_bytes_ += std::ssize(kept_text) + added * kBytesACell;
  if (cell_bytes_ > limits::kWorkbookBytes) refuse_size();
  if (row >= limits::kSheetRows) Place{&file_, row + 1}.refuse("is past the limit of {} rows", limits::kSheetRows);
  cells.resize(cells.size() + added);
  cells[column] = kept_text;
}

void WorkbookBuilder::check_cell_count(int64_t cells) const {
  if (cells > limits::kWorkbookBytes / kBytesACell) refuse_size();
}

void WorkbookBuilder::refuse_size() const {
  throw InputError("{}: its cells hold more than the limit of {} MiB; save the sheet as CSV", file_.path(),
                   limits::kWorkbookBytes / limits::kMiB);
}

void WorkbookBuilder::refuse(std::string_view cause) const {
  throw InputError("{}: cannot read it as a workbook: {}", file_.path(), cause);
}

std::shared_ptr<const Workbook> WorkbookBuilder::finish() {
  if (keeps_16_digits_ || maybe_rounded_.empty()) return workbook_;
  // Excel keeps 15 digits of what is typed or pasted. An exponent tells the reader of ids that digits are lost.
  for (Sheet& sheet : workbook_->sheets) {
    for (std::string_view& cell : sheet.rows | std::views::values | std::views::join) {
      const auto found = maybe_rounded_.find(cell.data());
      if (found != maybe_rounded_.end()) cell = keep(base::format("{:.14e}", found->second));
    }
  }
  return workbook_;
}

bool is_workbook(const File& file) {
  constexpr std::array<std::string_view, 5> kExtensions{".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"};
  return std::ranges::contains(kExtensions, file.extension());
}

std::shared_ptr<const Workbook> read_workbook(const File& file) {
  WorkbookBuilder builder(file);
  const Mapping mapping = file.map_bytes();
  if (mapping.bytes.starts_with("\xD0\xCF\x11\xE0")) {
    read_xls(mapping.bytes, builder);
    return builder.finish();
  }
  if (!mapping.bytes.starts_with("PK")) builder.refuse("it is another kind of file; if it is text, name it .csv");
  ReadReport hidden_parts;
  WorkbookParts parts;
  for (File& part : unpack(file, hidden_parts)) {
    std::string name = base::lower(part.path().substr(file.path().size() + 1));
    parts.emplace(std::move(name), std::move(part));
  }
  if (const auto content = parts.find("content.xml"); content != parts.end()) {
    read_ods(content->second, builder);
  } else {
    read_xlsx(parts, builder);
  }
  return builder.finish();
}

}  // namespace hearsay::io
