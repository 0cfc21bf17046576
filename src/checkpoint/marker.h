#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "dist/group.h"

namespace hearsay::checkpoint {

// A saved state is a folder with a file for each rank, and a marker that lists their checksums.

constexpr int64_t kFormatVersion = 1;

base::Path shard_path(const base::Path& folder, int64_t shard);
std::vector<std::string> read_checksums(const base::Path& folder);
/// Collective. Each rank has written its file.
void mark_complete(const base::Path& folder, const dist::Group& group);
bool is_complete(const base::Path& folder);
/// Collective. Why the folder cannot be loaded; empty if it can.
std::string find_damage(const base::Path& folder, const dist::Group& group);
/// Removes the marker first, so that what a kill leaves behind looks unfinished and not damaged.
void discard(const base::Path& folder);

}  // namespace hearsay::checkpoint
