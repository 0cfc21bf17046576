#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.h"

namespace hearsay::io {

struct Sheet {
  std::string name;
  bool is_hidden = false;
  /// By the row's number, from 1. A row ends with its last cell that is not empty, and empty rows are left out.
  std::map<int64_t, std::vector<std::string_view>> rows;
};

/// The cells of a spreadsheet file as text. A date is written as ISO 8601, and a formula as its saved result.
struct Workbook {
  std::vector<Sheet> sheets;
  /// What the cells point into.
  std::deque<std::string> texts;
};

/// Decides by the extension.
bool is_workbook(const File& file);
/// Reads .xlsx, .xls or .ods, whichever the contents are.
std::shared_ptr<const Workbook> read_workbook(const File& file);

}  // namespace hearsay::io
