#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sources/columns.h"
#include "sources/dates.h"
#include "sources/file.h"
#include "sources/report.h"
#include "sources/rows.h"

namespace hearsay::sources {

class Record;

/// A user's table, as CSV, TSV, JSON Lines or Parquet, with its header found and its columns bound to a layout.
class Table {
 public:
  /// Judges by the name.
  static bool is_table(const File& file);

  Table(File file, const Layout& layout, ColumnMap& map, Report& report, DateStyle dates = DateStyle::kUnknown);

  const File& file() const { return file_; }
  bool has(std::string_view column) const;
  /// The same table, whose records also hold the columns that the layout has no use for.
  Table with_every_column() const;
  /// The user's names for the bound columns other than these of ours, in the user's order, each with its place for
  /// Record::cell().
  std::vector<std::pair<std::string, size_t>> columns_besides(const std::vector<std::string_view>& ours) const;
  /// Leaves out empty rows, and rows that repeat the header.
  void for_each(const std::function<void(const Record&)>& visit) const;

 private:
  friend class Record;
  enum class Syntax { kDelimited, kJsonLines, kParquet };

  void find_header(const Layout& layout, const ColumnMap& map, Report& report);
  void check_header(const Layout& layout, Report& report) const;
  /// Visits the bound columns' cells.
  void scan(const VisitRow& visit) const;
  void scan_body(const VisitRow& visit) const;
  /// How to read `date`. The first time that it matters, the whole column is searched for a day above 12.
  DateStyle date_style(size_t binding, std::string_view date) const;

  File file_;
  Syntax syntax_;
  std::vector<std::string> header_;
  std::vector<ColumnMap::Binding> bindings_;
  /// Those after so many are there only to be copied.
  size_t read_bindings_ = SIZE_MAX;
  int64_t header_line_ = 1;
  char separator_ = ',';
  Mapping mapping_;
  /// From the end of the header's line.
  std::string_view body_;
  mutable DateStyle dates_;
  mutable bool dates_searched_ = false;
};

}  // namespace hearsay::sources
