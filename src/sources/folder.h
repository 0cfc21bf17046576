#pragma once

#include <vector>

#include "base/files.h"
#include "sources/file.h"
#include "sources/report.h"

namespace hearsay::sources {

/// Every file at or below `path`, in order of path, without hidden ones. An archive counts as a folder.
std::vector<File> list_files(const base::Path& path, Report& report);

/// Points `slot` at the file. Refuses if another file is there already.
void claim(const File*& slot, const File& file);
/// The one file whose name, in lower case, is `name`; null if there is none.
const File* only_file(const std::vector<File>& files, std::string_view name);

/// Judges by the name. A single compressed file, such as posts.csv.gz, is an archive of one.
bool is_archive(const File& file);

/// The members of an archive, in order of path. They are unpacked into one temporary file that has no name, so no
/// member's name reaches the file system and nothing outlives the process.
std::vector<File> unpack(const File& archive, Report& report);

}  // namespace hearsay::sources
