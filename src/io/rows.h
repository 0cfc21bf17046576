#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.h"

/// Readers of CSV, JSON Lines and Parquet. All yield rows of text, so that one piece of code interprets the values.
namespace hearsay::io {

using Cells = std::span<const std::string_view>;
using VisitRow = std::function<void(Cells, const Place&)>;

/// Follows each item in a cell that holds a list.
constexpr char kListMark = '\x1f';

/// Reads CSV with any separator. Rows may differ in width. `place` is where `text` starts in its file.
void scan_delimited(std::string_view text, char separator, Place place, const VisitRow& visit);

/// The top-level keys that occur on any line, and those of the nested `paths`, such as user.id, that occur.
std::vector<std::string> jsonl_columns(const File& file, const std::vector<std::string>& paths);
/// A nested object is an error in the first `plain` columns. The later columns yield it as JSON text.
void scan_jsonl(const File& file, const std::vector<std::string>& columns, size_t plain, const VisitRow& visit);

std::vector<std::string> parquet_columns(const File& file);
/// The line number that `visit` receives is the row's number.
void scan_parquet(const File& file, const std::vector<std::string>& columns, const VisitRow& visit);

}  // namespace hearsay::io
