#include "sources/tables/split_file.h"

#include <algorithm>
#include <ranges>

#include "sources/tables/table_reader.h"

namespace hearsay::sources {

SplitFile read_split_file(const base::Path& path) {
  ColumnMap no_renaming;
  ReadReport unread;
  SplitFile file;
  const TableReader table(File(path), {"split", {"id", "split"}, {"fold"}}, no_renaming, unread);
  table.for_each([&](const TableRow& row) {
    const corpus::Part part = row.part("split");
    const auto& [id, first] = *file.parts.emplace(row.id("id"), part).first;
    if (first != part) row.place().refuse("story {} has another split on an earlier line", in_quotes(id));
  });
  if (file.parts.empty()) throw InputError("{}: has no rows", path.string());
  if (!table.has("fold") || std::ranges::contains(file.parts | std::views::values, corpus::Part::kTest)) return file;
  table.for_each([&](const TableRow& row) {
    const int64_t fold = row.count("fold");
    if (fold == corpus::kUnknown) return;
    const auto& [id, first] = *file.folds.emplace(row.id("id"), fold).first;
    if (first != fold) row.place().refuse("story {} has another fold on an earlier line", in_quotes(id));
  });
  return file;
}

}  // namespace hearsay::sources
