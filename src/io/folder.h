#pragma once

#include <vector>

#include "base/files.h"
#include "io/file.h"
#include "io/read_report.h"

namespace hearsay::io {

/// Lists the files at or below `path`, sorted by path, and skips hidden ones. An archive counts as a folder.
std::vector<File> list_files(const base::Path& path, ReadReport& report);

/// Decides by the extension. A compressed file, such as posts.csv.gz, counts as an archive with one member.
bool is_archive(const File& file);

/// The members of an archive, in order of path. They are unpacked into one temporary file that has no name, so no
/// member's name reaches the file system and nothing outlives the process.
std::vector<File> unpack(const File& archive, ReadReport& report);

}  // namespace hearsay::io
