#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/damage.h"
#include "io/file.h"

/// Readers of CSV, JSON and Parquet. All yield rows of text, so that one piece of code interprets the values.
namespace hearsay::io {

using Cells = std::span<const std::string_view>;
using VisitRow = std::function<void(Cells, const Place&)>;

/// Follows each item in a cell that holds a list.
constexpr char kListMark = '\x1f';
/// Starts a cell that holds a record, such as a JSON object. No UTF-8 text has this byte.
constexpr char kRecordMark = '\xff';

inline bool is_record(std::string_view cell) { return cell.starts_with(kRecordMark); }
/// The mark, and then the one of the record's plain `fields` that the user most likely wants.
inline std::string record_cell(const std::vector<std::string>& fields) {
  return kRecordMark + (std::ranges::contains(fields, "id") ? "id" : fields.empty() ? "" : fields[0]);
}
/// In a list, a record with such a field stands for that field. Platforms list their hashtags in this way.
inline bool is_name_field(std::string_view field) { return field == "name" || field == "tag" || field == "text"; }

struct DelimitedOptions {
  /// The number of columns, if it is known. It tells a stray quote from a quoted text of several lines.
  size_t width = 0;
  OnDamage on_damage;
  /// If it is not null, it is told of quotes that may have swallowed rows.
  ReadReport* report = nullptr;
};

/// Reads CSV with any separator. Rows may differ in width. `place` is where `text` starts in its file.
void scan_delimited(std::string_view text, char separator, Place place, const VisitRow& visit,
                    const DelimitedOptions& options = {});

// The columns are the top-level fields, and those of the dotted `paths`, such as user.id, that occur. A scan writes
// the columns from index `plain` on for display, nested values included.

/// Reads JSON Lines, or an array of objects.
std::vector<std::string> json_columns(const File& file, const std::vector<std::string>& paths,
                                      const OnDamage& on_damage);
void scan_json(const File& file, const std::vector<std::string>& columns, size_t plain, const VisitRow& visit,
               const OnDamage& on_damage);

std::vector<std::string> parquet_columns(const File& file, const std::vector<std::string>& paths);
/// The line number that `visit` receives is the row's number.
void scan_parquet(const File& file, const std::vector<std::string>& columns, size_t plain, const VisitRow& visit,
                  const OnDamage& on_damage);

}  // namespace hearsay::io
