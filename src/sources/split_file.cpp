#include "sources/split_file.h"

#include "sources/record.h"

namespace hearsay::sources {

std::unordered_map<std::string, corpus::Part> read_split_file(const base::Path& path) {
  ColumnMap no_renaming;
  Report unread;
  std::unordered_map<std::string, corpus::Part> parts;
  Table(File(path), {"split", {"id", "split"}}, no_renaming, unread).for_each([&](const Record& record) {
    const corpus::Part part = record.part("split");
    const auto& [id, first] = *parts.emplace(record.id("id"), part).first;
    if (first != part) record.place().refuse("story {} has another split on an earlier line", in_quotes(id));
  });
  if (parts.empty()) throw InputError("{}: has no rows", path.string());
  return parts;
}

}  // namespace hearsay::sources
