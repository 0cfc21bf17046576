#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/files.h"
#include "io/descriptor.h"
#include "io/limits.h"

namespace hearsay::io {

/// Bytes that stay valid while `owner` lives.
struct Mapping {
  std::string_view bytes;
  std::shared_ptr<void> owner;
};

/// A file on disk, or a member of an unpacked archive. Any thread may read it.
class File {
 public:
  explicit File(std::string path) : path_(std::move(path)) {}
  File(std::string path, std::shared_ptr<const Descriptor> store, int64_t offset, int64_t size)
      : path_(std::move(path)), store_(std::move(store)), offset_(offset), size_(size) {}

  /// As the user would write it. A member's path continues that of its archive.
  const std::string& path() const { return path_; }
  File renamed(std::string path) const { return {std::move(path), store_, offset_, size_}; }
  /// The file's own name, or that of the folder `up` levels above it.
  std::string_view name(int up = 0) const;
  /// The path of the folder `up` levels above it.
  std::string_view folder(int up = 1) const;
  /// The name without its last extension.
  std::string_view stem() const;
  /// In lower case, with the dot.
  std::string extension() const;

  /// Reads the whole file to the start of `buffer`, which only ever grows, and leaves `padding` bytes after it.
  std::string_view read(std::string& buffer, size_t padding = 0) const;
  /// For files of any size.
  Mapping map() const;

 private:
  /// This file, open and with its size known.
  File opened() const;

  std::string path_;
  std::shared_ptr<const Descriptor> store_;
  int64_t offset_ = 0;
  int64_t size_ = 0;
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

/// The `bytes` that begin at `place`, without a byte-order mark. Refuses any that are not UTF-8.
std::string_view as_text(Place place, std::string_view bytes);

/// Visits each line that is not blank, without its line ending.
void for_each_line(const File& file, const std::function<void(std::string_view, const Place&)>& visit);

}  // namespace hearsay::io
