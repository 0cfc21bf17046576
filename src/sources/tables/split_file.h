#pragma once

#include <string>
#include <unordered_map>

#include "base/files.h"
#include "corpus/schema.h"

namespace hearsay::sources {

/// The contents of an `id,split` table, keyed by story id.
struct SplitFile {
  std::unordered_map<std::string, corpus::Part> parts;
  /// From the column `fold`, which is read only if the table has no test rows.
  std::unordered_map<std::string, int64_t> folds;
};

SplitFile read_split_file(const base::Path& path);

}  // namespace hearsay::sources
