#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace hearsay::base {

using Path = std::filesystem::path;

/// Throws an InputError unless `path` names a readable file.
void require_file(const Path& path);
/// Whether a file that another job may just have made exists. NFS remembers for up to a minute that a name was absent,
/// so this lists the file's folder, which NFS checks with the server, and never looks the name up.
bool is_listed(const Path& path);
std::string read_file(const Path& path);
/// Replaces the file atomically: a reader sees either the old contents or the new.
void write_file(const Path& path, std::string_view contents);

uint64_t hash(std::string_view bytes);
/// XXH3-64 of the file's contents, in hexadecimal.
std::string checksum(const Path& path);

/// A file or folder that is written under a temporary name, and takes its real one only when complete.
class Draft {
 public:
  explicit Draft(Path target);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  const Path& path() const { return draft_; }
  /// Syncs the draft to disk, and renames it to the target.
  void commit();

 private:
  Path target_;
  Path draft_;
};

}  // namespace hearsay::base
