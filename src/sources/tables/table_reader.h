#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "corpus/schema.h"
#include "io/dates.h"
#include "io/file.h"
#include "io/read_report.h"
#include "io/rows.h"
#include "io/workbook/workbook.h"
#include "sources/tables/columns.h"

namespace hearsay::sources {

using io::Cells, io::DateStyle, io::File, io::in_quotes, io::Place, io::ReadReport;

class TableRow;

struct TableOptions {
  DateStyle dates = DateStyle::kUnknown;
  /// The names of the first columns, for a table that has no header.
  std::vector<std::string> columns;
  /// Is told of each row that cannot be read, and returns only if `skips_damaged`.
  io::OnDamage on_damage;
  bool skips_damaged = false;
  /// If it is not null, it is told of what the rows show, such as a stray quote.
  ReadReport* report = nullptr;
};

/// Reads a user's table in CSV, TSV, JSON, Parquet or a workbook. It finds the header, and binds its columns to a
/// layout.
class TableReader {
 public:
  /// Decides by the extension.
  static bool is_table(const File& file);

  /// Call bind() before reading rows.
  TableReader(File file, TableOptions options);
  /// Opens the table and binds it.
  TableReader(File file, const Layout& layout, ColumnMap& map, ReadReport& report);

  /// Binds the columns that the table has, for has() to tell.
  void try_layout(const Layout& layout, const ColumnMap& map);
  /// Also throws an InputError if a required column is missing, and reports the columns that are not used.
  void bind(const Layout& layout, ColumnMap& map, ReadReport& report);
  /// Makes the rows also hold the columns that are not in the layout.
  void bind_every_column();

  const File& file() const { return file_; }
  const std::vector<std::string>& header() const { return header_; }
  bool is_json() const { return syntax_ == Syntax::kJson; }
  bool has(std::string_view column) const;
  /// Whether --map gave the column.
  bool is_renamed(std::string_view column) const;
  /// The user's names of the bound columns other than `ours`, in file order, each with its index for TableRow::cell().
  std::vector<std::pair<std::string, size_t>> columns_besides(const std::vector<std::string_view>& ours) const;
  /// Visits the rows. It skips empty ones, and those that repeat the header.
  void for_each(const std::function<void(const TableRow&)>& visit) const;
  /// Like for_each(), but reports nothing.
  void preview(const std::function<void(const TableRow&)>& visit) const;

 private:
  friend class TableRow;
  enum class Syntax { kDelimited, kWorkbook, kJson, kParquet };

  /// Whether the header is a row of the table like any other.
  bool has_grid() const { return syntax_ == Syntax::kDelimited || syntax_ == Syntax::kWorkbook; }
  bool is_bound(size_t position) const {
    return std::ranges::contains(bindings_, position, &ColumnMap::Binding::position);
  }
  /// The value that the user gave this column for every row, or null.
  const std::string* constant(std::string_view column) const;

  void find_header(const Layout& layout, const ColumnMap& map);
  void find_header_line(const Layout& layout, const ColumnMap& map);
  void name_columns();
  void find_sheet(const Layout& layout, const ColumnMap& map);
  void check_header(const Layout& layout, const ColumnMap& map) const;
  void report_unused(ReadReport& report) const;

  /// Visits the bound columns' cells.
  void scan(const io::VisitRow& visit, const io::OnDamage& on_damage, ReadReport* report) const;
  void scan_grid(const io::VisitRow& visit, const io::OnDamage& on_damage, ReadReport* report) const;
  void scan_sheet(const io::VisitRow& visit, const io::OnDamage& on_damage) const;
  bool repeats_header(Cells row) const;
  io::OnDamage quiet_damage() const;
  /// The style in which to read `date`. The first date whose order is open starts a search of its column for the one
  /// order that fits every row.
  DateStyle date_style(std::string_view column, std::string_view date) const;

  File file_;
  TableOptions options_;
  Syntax syntax_ = Syntax::kDelimited;
  std::vector<std::string> header_;
  bool has_read_fields_ = false;
  std::vector<ColumnMap::Binding> bindings_;
  std::vector<std::pair<std::string, std::string>> constants_;
  /// Bindings from this index on are only copied to the output, and never interpreted.
  size_t read_bindings_ = SIZE_MAX;
  /// With no header, the first line.
  int64_t header_line_ = 1;
  char separator_ = ',';
  io::Mapping mapping_;
  /// The text after the header, starting with the header's line ending.
  std::string_view body_;
  std::shared_ptr<const io::Workbook> workbook_;
  const io::Sheet* sheet_ = nullptr;
  mutable std::map<std::string, DateStyle, std::less<>> date_styles_;
};

class Builder;
/// The options with which an import reads its tables.
TableOptions table_options(Builder& builder);

/// The part of a split that a word such as `dev` names.
std::optional<corpus::Part> part_named(std::string_view word);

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
  /// The id in the column `user` or `author`. It is empty for a deleted account.
  std::string_view user() const;
  corpus::Time time(std::string_view column) const;
  int64_t count(std::string_view column) const;
  int8_t flag(std::string_view column) const;
  float real(std::string_view column) const;
  std::vector<std::string> list(std::string_view column) const;
  corpus::Part part(std::string_view column) const;
  std::optional<corpus::Kind> kind(std::string_view column) const;

 private:
  size_t find(std::string_view column) const;
  /// Throws if the cell holds a record, or a list that is not allowed.
  std::string_view checked_cell(std::string_view column, bool allows_list) const;
  /// Trimmed, and empty for the words that programs write for a missing value.
  std::string_view value(std::string_view column) const;
  std::string_view exact_id(std::string_view column, std::string_view id) const;
  [[noreturn]] void refuse(std::string_view column, std::string_view cause) const;

  const TableReader& table_;
  Cells cells_;
  const Place& place_;
};

}  // namespace hearsay::sources
