#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/workbook/workbook.h"

namespace hearsay::io {

/// Takes the cells that the reader of one format finds, turns their values into text, and enforces the limits.
class WorkbookBuilder {
 public:
  explicit WorkbookBuilder(const File& file) : file_(file) {}

  /// Excel stores a date as a number of days. Only the number format of the cell's style shows that it is a date.
  void add_number_format(int64_t id, std::string_view code);
  void add_style(int64_t number_format) { styles_.push_back(number_format); }
  void count_days_from_1904() { day_of_1970_ = 24107; }

  void add_sheet(std::string name, bool is_hidden) { workbook_->sheets.push_back({std::move(name), is_hidden}); }
  // These return a text that lasts as long as the workbook.
  std::string_view keep(std::string text);
  std::string_view number(double value, int64_t style = -1);
  /// Fills a cell of the latest sheet. Rows and columns count from 0.
  void set(int64_t row, int64_t column, std::string_view kept_text);

  void check_cell_count(int64_t cells) const;
  void check_cell_size(std::string_view text) const;
  [[noreturn]] void refuse(std::string_view cause) const;
  std::shared_ptr<const Workbook> finish();

 private:
  bool shows_date(int64_t style) const;
  [[noreturn]] void refuse_size() const;

  const File& file_;
  std::shared_ptr<Workbook> workbook_ = std::make_shared<Workbook>();
  std::map<int64_t, bool> is_date_format_;
  std::vector<int64_t> styles_;
  double day_of_1970_ = 25569;
  int64_t cell_bytes_ = 0;
  int64_t kept_bytes_ = 0;
  /// Whether some number shows that the writer kept more than 15 digits.
  bool keeps_16_digits_ = false;
  /// The numbers of 16 digits that end in 0, by where their text starts.
  std::map<const char*, double> maybe_rounded_;
};

/// The files inside a zipped workbook, by their paths within it.
using WorkbookParts = std::map<std::string, File, std::less<>>;

void read_xlsx(const WorkbookParts& parts, WorkbookBuilder& builder);
void read_ods(const File& content, WorkbookBuilder& builder);
void read_xls(std::string_view bytes, WorkbookBuilder& builder);

}  // namespace hearsay::io
