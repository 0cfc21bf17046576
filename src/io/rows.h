#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.h"

/// The file formats of tables, each read as rows of text, so that one piece of code interprets the values.
namespace hearsay::io {

using Cells = std::span<const std::string_view>;
using VisitRow = std::function<void(Cells, const Place&)>;

/// Parts the items of a cell that holds a list.
constexpr char kListMark = '\x1f';

/// Rows may differ in width. `place` is where `text` begins.
void scan_delimited(std::string_view text, char separator, Place place, const VisitRow& visit);

/// The keys that any line has, and those of `paths`, such as user.id, that any line has.
std::vector<std::string> jsonl_columns(const File& file, const std::vector<std::string>& paths);
/// An object is refused in the first `plain` columns. In any others it is given as JSON.
void scan_jsonl(const File& file, const std::vector<std::string>& columns, size_t plain, const VisitRow& visit);

std::vector<std::string> parquet_columns(const File& file);
/// A place's line is the row's number.
void scan_parquet(const File& file, const std::vector<std::string>& columns, const VisitRow& visit);

}  // namespace hearsay::io
