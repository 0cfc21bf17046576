#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "base/files.h"

namespace hearsay::io {

/// An HDF5 file of chunked, checksummed columns. A column is a vector, or a matrix that grows by rows.
/// The same calls give the same bytes. Every error names the file and the column.
class H5File {
 public:
  /// Writes under a temporary name. Any older file at `path` is untouched until commit().
  static H5File create(const base::Path& path);
  static H5File open(const base::Path& path);
  H5File(H5File&&) noexcept;
  H5File& operator=(H5File&&) noexcept;
  ~H5File();

  /// A `width` of 0 makes a vector. Values that all equal `fill` take no space in the file.
  template <class T>
  void append(const std::string& column, std::span<const T> values, int64_t width = 0, T fill = {}) {
    append_raw(column, type_of<T>(), values.data(), std::ssize(values), width, &fill);
  }
  template <class T>
  void append(const std::string& column, const std::vector<T>& values, int64_t width = 0, T fill = {}) {
    append(column, std::span<const T>(values), width, fill);
  }
  /// Stored as `column/bytes` and `column/offsets`, because HDF5 cannot checksum variable-length strings.
  void append_texts(const std::string& column, std::span<const std::string_view> texts);
  /// Writes HDF5's own variable-length strings, for files that other tools will read.
  void append_labels(const std::string& column, const std::vector<std::string>& labels);
  /// Appends the running totals of `sizes` to a column of offsets, whose first entry is 0.
  void append_offsets(const std::string& column, std::vector<int64_t> sizes);
  void set_attribute(const std::string& name, int64_t value);
  void commit();

  const base::Path& path() const;
  bool has(const std::string& column) const;
  int64_t rows(const std::string& column) const;
  int64_t width(const std::string& column) const;
  bool has_attribute(const std::string& name) const;
  int64_t attribute(const std::string& name) const;
  /// Throws if `format_version` is missing or above `newest`. `kind` names the expected kind of file in the message.
  int64_t format_version(std::string_view kind, int64_t newest) const;

  template <class T>
  std::vector<T> read(const std::string& column, int64_t begin, int64_t end) const {
    std::vector<T> values(count_values(column, begin, end));
    read_raw(column, type_of<T>(), begin, end, values.data());
    return values;
  }
  template <class T>
  std::vector<T> read(const std::string& column) const {
    return read<T>(column, 0, rows(column));
  }
  /// Reads the end - begin + 1 offsets of items [begin, end), and checks that they are sorted.
  std::vector<int64_t> read_offsets(const std::string& column, int64_t begin, int64_t end) const;
  std::vector<std::string> read_texts(const std::string& column, int64_t begin, int64_t end) const;
  std::vector<std::string> read_texts(const std::string& column) const;

 private:
  struct Type {
    size_t size;
    bool real;
    bool is_signed;
  };
  template <class T>
  static constexpr Type type_of() {
    static_assert(std::is_arithmetic_v<T> || std::is_enum_v<T>);
    return {sizeof(T), std::is_floating_point_v<T>, !std::is_unsigned_v<T>};
  }

  struct State;
  explicit H5File(std::unique_ptr<State> state);
  void append_raw(const std::string& column, Type type, const void* values, int64_t count, int64_t width,
                  const void* fill);
  int64_t count_values(const std::string& column, int64_t begin, int64_t end) const;
  void read_raw(const std::string& column, Type type, int64_t begin, int64_t end, void* values) const;

  std::unique_ptr<State> state_;
};

}  // namespace hearsay::io
