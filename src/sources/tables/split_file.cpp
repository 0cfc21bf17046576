#include "sources/tables/split_file.h"

#include <algorithm>
#include <ranges>

#include "sources/tables/table_row.h"

namespace hearsay::sources {

SplitFile read_split_file(const base::Path& path) {
  ColumnMap no_renaming;
  ReadReport unread;
  SplitFile file;
  const TableReader table(File(path), {"split", {"id", "split"}, {"fold"}}, no_renaming, unread);
  table.for_each([&](const TableRow& record) {
    const corpus::Part part = record.part("split");
    const auto& [id, first] = *file.parts.emplace(record.id("id"), part).first;
    if (first != part) record.place().refuse("story {} has another split on an earlier line", in_quotes(id));
  });
  if (file.parts.empty()) throw InputError("{}: has no rows", path.string());
  if (!table.has("fold") || std::ranges::contains(file.parts | std::views::values, corpus::Part::kTest)) return file;
  table.for_each([&](const TableRow& record) {
    const int64_t fold = record.count("fold");
    if (fold == corpus::kUnknown) return;
    const auto& [id, first] = *file.folds.emplace(record.id("id"), fold).first;
    if (first != fold) record.place().refuse("story {} has another fold on an earlier line", in_quotes(id));
  });
  return file;
}

}  // namespace hearsay::sources
