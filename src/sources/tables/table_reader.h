#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "corpus/schema.h"
#include "io/dates.h"
#include "io/file.h"
#include "io/read_report.h"
#include "io/rows.h"
#include "sources/tables/columns.h"

namespace hearsay::sources {

using io::Cells, io::DateStyle, io::File, io::in_quotes, io::Place, io::ReadReport;

class TableRow;

/// Reads a user's table in CSV, TSV, JSON Lines or Parquet. It finds the header, and binds its columns to a layout.
class TableReader {
 public:
  /// Decides by the extension.
  static bool is_table(const File& file);

  TableReader(File file, const Layout& layout, ColumnMap& map, ReadReport& report,
              DateStyle dates = DateStyle::kUnknown);

  const File& file() const { return file_; }
  bool has(std::string_view column) const;
  /// A reader of the same table whose rows also hold the columns that are not in the layout.
  TableReader with_every_column() const;
  /// The user's names of the bound columns other than `ours`, in file order, each with its index for TableRow::cell().
  std::vector<std::pair<std::string, size_t>> columns_besides(const std::vector<std::string_view>& ours) const;
  /// Visits the rows. It skips empty ones, and those that repeat the header.
  void for_each(const std::function<void(const TableRow&)>& visit) const;

 private:
  friend class TableRow;
  enum class Syntax { kDelimited, kJsonLines, kParquet };

  void find_header(const Layout& layout, const ColumnMap& map, ReadReport& report);
  void check_header(const Layout& layout, ReadReport& report) const;
  /// Visits the bound columns' cells.
  void scan(const io::VisitRow& visit) const;
  void scan_body(const io::VisitRow& visit) const;
  /// The style in which to read `date`. The first ambiguous date starts a search of its column for a day above 12.
  DateStyle date_style(size_t binding, std::string_view date) const;

  File file_;
  Syntax syntax_;
  std::vector<std::string> header_;
  std::vector<ColumnMap::Binding> bindings_;
  /// Bindings from this index on are only copied to the output, and never interpreted.
  size_t read_bindings_ = SIZE_MAX;
  int64_t header_line_ = 1;
  char separator_ = ',';
  io::Mapping mapping_;
  /// The text after the header, starting with the header's line ending.
  std::string_view body_;
  mutable DateStyle dates_;
  mutable bool dates_searched_ = false;
};

/// One row of a table, read by column name. An absent column or an empty cell gives the corpus's missing value. An
/// unreadable value throws an InputError that names the file, the line and the column.
class TableRow {
 public:
  TableRow(const TableReader& table, Cells cells, const Place& place) : table_(table), cells_(cells), place_(place) {}

  const Place& place() const { return place_; }
  /// Equal for rows whose cells are equal.
  uint64_t fingerprint() const;

  /// A cell by its index among the bound columns. The items of a list are joined with `|`.
  std::string cell(size_t index) const;
  /// The cell exactly as it was written.
  std::string_view text(std::string_view column) const;
  /// The cell trimmed and in Unicode's NFC form, so that names which look the same compare equal.
  std::string name(std::string_view column) const;
  // Like text() and name(), but empty for a mark of a missing value, such as NA.
  std::string_view optional_text(std::string_view column) const;
  std::string optional_name(std::string_view column) const;
  /// Throws if the cell is empty.
  std::string_view id(std::string_view column) const;
  /// An id that may be missing.
  std::string_view reference(std::string_view column) const;
  corpus::Time time(std::string_view column) const;
  int64_t count(std::string_view column) const;
  int8_t flag(std::string_view column) const;
  float real(std::string_view column) const;
  std::vector<std::string> list(std::string_view column) const;
  corpus::Part part(std::string_view column) const;
  std::optional<corpus::Kind> kind(std::string_view column) const;

 private:
  size_t find(std::string_view column) const;
  /// Trimmed, and empty for the words that programs write for a missing value.
  std::string_view value(std::string_view column) const;
  std::string_view exact_id(std::string_view column, std::string_view id) const;
  [[noreturn]] void refuse(std::string_view column, std::string_view cause) const;

  const TableReader& table_;
  Cells cells_;
  const Place& place_;
};

}  // namespace hearsay::sources
