#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/files.h"
#include "io/descriptor.h"
#include "io/limits.h"
#include "io/read_report.h"

namespace hearsay::io {

/// Bytes that stay valid while `owner` lives.
struct Mapping {
  std::string_view bytes;
  std::shared_ptr<void> owner;
};

/// What the user said of one path, as in `Fake.csv:label=fake`. It holds for every file at or below that path.
struct PathOptions {
  /// Empty for UTF-8.
  std::string encoding;
  std::string sheet;
  /// The kind of table, where the file's name does not give it.
  std::string table;
  /// Columns, each with the value that it has in every row.
  std::vector<std::pair<std::string, std::string>> constants;
  /// The part of a split that the file's name shows. It applies if the file has no such column.
  std::string default_split;
  /// Whether the path holds only one file, which is then read whatever its name.
  bool is_alone = false;
};

/// A file on disk, or a member of an unpacked archive. Any thread may read it.
class File {
 public:
  explicit File(std::string path) : path_(std::move(path)) {}
  File(std::string path, std::shared_ptr<const Descriptor> store, int64_t offset, int64_t size)
      : path_(std::move(path)), store_(std::move(store)), offset_(offset), size_(size) {}

  /// The path as the user would write it. For a member of an archive it is ARCHIVE/MEMBER.
  const std::string& path() const { return path_; }
  File renamed(std::string path) const { return {std::move(path), store_, offset_, size_}; }
  /// The file's own name, or that of the folder `up` levels above it.
  std::string_view name(int up = 0) const;
  /// The path of the folder `up` levels above it.
  std::string_view folder(int up = 1) const;
  /// The name without its last extension.
  std::string_view stem() const;
  /// The last extension, in lower case and with its dot.
  std::string extension() const;

  const PathOptions& options() const;
  void set_options(std::shared_ptr<const PathOptions> options) { options_ = std::move(options); }
  /// Gives `other` this file's options.
  void pass_options(File& other) const { other.options_ = options_; }
  /// Whether this File or a copy of it was opened.
  bool was_read() const { return *was_read_; }

  /// Reads the whole text into `buffer`, and leaves `padding` bytes after it. It never shrinks the buffer.
  std::string_view read(std::string& buffer, size_t padding = 0) const;
  /// Maps the text into memory. Unlike read(), it has no limit on the size.
  Mapping map() const { return decoded().map_bytes(); }
  /// Like map(), but never converts from the file's encoding.
  Mapping map_bytes() const;

 private:
  /// A copy of this File that has an open descriptor and knows its size.
  File opened() const;
  /// Like opened(), but a file with an encoding is converted to a temporary one in UTF-8.
  File decoded() const;

  std::string path_;
  std::shared_ptr<const Descriptor> store_;
  int64_t offset_ = 0;
  int64_t size_ = 0;
  std::shared_ptr<const PathOptions> options_;
  std::shared_ptr<std::atomic<bool>> was_read_ = std::make_shared<std::atomic<bool>>();
};

/// A line of a file, for messages.
struct Place {
  const File* file = nullptr;
  int64_t line = 0;

  std::string text() const { return base::format("{}:{}", file->path(), line); }

  template <class... Args>
  [[noreturn]] void refuse(std::format_string<Args...> format, Args&&... args) const {
    throw InputError("{}: {}", text(), base::format(format, std::forward<Args>(args)...));
  }
  /// Throws because `what`, such as "the row", is longer than limits::kRowBytes.
  [[noreturn]] void refuse_too_long(std::string_view what) const {
    refuse("{} is longer than the limit of {} MiB", what, limits::kRowBytes / limits::kMiB);
  }
  void check_column_count(int64_t columns) const {
    if (columns > limits::kColumns) refuse("has more than the limit of {} columns", limits::kColumns);
  }
};

/// A value in quotes, cut to a length that suits a message.
std::string in_quotes(std::string_view value);

bool is_utf8(std::string_view bytes);
/// Strips a byte-order mark, and throws if the rest is not UTF-8. `place` is where `bytes` start in their file.
std::string_view as_text(Place place, std::string_view bytes);

/// Visits each line that is not blank, without its line ending.
void for_each_line(const File& file, const std::function<void(std::string_view, const Place&)>& visit);

/// Lists the files at or below `path`, sorted by path, and skips hidden ones. An archive counts as a folder.
/// A caller that `streams` gets a single compressed file as it is.
std::vector<File> list_files(const base::Path& path, ReadReport& report, bool streams = false);

/// Decides by the extension. A compressed file, such as posts.csv.gz, counts as an archive with one member.
bool is_archive(const File& file);

/// The members of an archive, in order of path. They are unpacked into one temporary file that has no name, so no
/// member's name reaches the file system and nothing outlives the process.
std::vector<File> unpack(const File& archive, ReadReport& report);

}  // namespace hearsay::io
