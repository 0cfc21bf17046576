#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/dates.h"
#include "io/file.h"
#include "io/read_report.h"
#include "io/rows.h"
#include "sources/tables/columns.h"

namespace hearsay::sources {

using io::Cells, io::DateStyle, io::File, io::in_quotes, io::Place, io::ReadReport;

class TableRow;

/// A user's table, as CSV, TSV, JSON Lines or Parquet, with its header found and its columns bound to a layout.
class TableReader {
 public:
  /// Judges by the name.
  static bool is_table(const File& file);

  TableReader(File file, const Layout& layout, ColumnMap& map, ReadReport& report,
              DateStyle dates = DateStyle::kUnknown);

  const File& file() const { return file_; }
  bool has(std::string_view column) const;
  /// The same table, whose records also hold the columns that the layout has no use for.
  TableReader with_every_column() const;
  /// The user's names for the bound columns other than these of ours, in the user's order, each with its place for
  /// TableRow::cell().
  std::vector<std::pair<std::string, size_t>> columns_besides(const std::vector<std::string_view>& ours) const;
  /// Leaves out empty rows, and rows that repeat the header.
  void for_each(const std::function<void(const TableRow&)>& visit) const;

 private:
  friend class TableRow;
  enum class Syntax { kDelimited, kJsonLines, kParquet };

  void find_header(const Layout& layout, const ColumnMap& map, ReadReport& report);
  void check_header(const Layout& layout, ReadReport& report) const;
  /// Visits the bound columns' cells.
  void scan(const io::VisitRow& visit) const;
  void scan_body(const io::VisitRow& visit) const;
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
  io::Mapping mapping_;
  /// From the end of the header's line.
  std::string_view body_;
  mutable DateStyle dates_;
  mutable bool dates_searched_ = false;
};

}  // namespace hearsay::sources
