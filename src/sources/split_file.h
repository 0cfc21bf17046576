#pragma once

#include <string>
#include <unordered_map>

#include "base/files.h"
#include "corpus/schema.h"

namespace hearsay::sources {

/// Reads a table with the columns `id` and `split`. A split that is empty or `unlabelled` gives Part::kNone.
std::unordered_map<std::string, corpus::Part> read_split_file(const base::Path& path);

}  // namespace hearsay::sources
