#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/schema.h"
#include "sources/tables/table_reader.h"

namespace hearsay::sources {

/// One row of a TableReader. Its values are read by column name; an absent column or an empty cell gives the corpus's
/// missing value, and anything unreadable an InputError with the file, the line and the column.
class TableRow {
 public:
  TableRow(const TableReader& table, Cells cells, const Place& place) : table_(table), cells_(cells), place_(place) {}

  const Place& place() const { return place_; }
  /// Equal for rows whose cells are equal.
  uint64_t fingerprint() const;

  /// By its place among the table's bound columns. A list's items have `|` between them.
  std::string cell(size_t place) const;
  /// Exactly as written.
  std::string_view text(std::string_view column) const;
  /// Without the space around it, and with accents composed, so that names which look the same are the same.
  std::string name(std::string_view column) const;
  // These two are empty for NA and its kin.
  std::string_view optional_text(std::string_view column) const;
  std::string optional_name(std::string_view column) const;
  /// Must not be empty.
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
  std::string_view exact(std::string_view column, std::string_view id) const;
  [[noreturn]] void refuse(std::string_view column, std::string_view cause) const;

  const TableReader& table_;
  Cells cells_;
  const Place& place_;
};

}  // namespace hearsay::sources
