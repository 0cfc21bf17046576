#pragma once

#include <string>
#include <unordered_map>

#include "base/files.h"
#include "corpus/schema.h"

namespace hearsay::sources {

/// An `id,split` table, by id.
struct SplitFile {
  std::unordered_map<std::string, corpus::Part> parts;
  /// From a column `fold`, which counts only in a table that has no test rows.
  std::unordered_map<std::string, int64_t> folds;
};

SplitFile read_split_file(const base::Path& path);

}  // namespace hearsay::sources
