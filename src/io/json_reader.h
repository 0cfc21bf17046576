#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/file.h"

namespace hearsay::io {

/// A value inside a JsonDocument. A missing field behaves as null, so look-ups can be chained. This wrapper confines
/// simdjson, which is slow to compile, to few files.
class JsonValue {
 public:
  bool is_null() const;
  bool is_object() const;
  bool is_array() const;

  JsonValue operator[](std::string_view key) const { return pick(key)[0]; }
  /// Looks up several fields in one pass over the object.
  template <class... Keys>
  std::array<JsonValue, sizeof...(Keys)> pick(const Keys&... keys) const {
    std::array<JsonValue, sizeof...(Keys)> values;
    find(std::array{std::string_view(keys)...}, values);
    return values;
  }
  /// Returns this value, or `other` if this one is null.
  JsonValue otherwise(JsonValue other) const { return is_null() ? other : *this; }
  std::vector<JsonValue> items() const;
  std::vector<std::pair<std::string_view, JsonValue>> fields() const;

  /// Empty unless it is a string.
  std::string_view string() const;
  /// A string, number or boolean as text. Empty for any other type.
  std::string text() const;
  /// Any value, as JSON on one line.
  std::string minified() const;
  /// Also converts a boolean, or a string that holds a number.
  std::optional<double> number() const;
  /// Returns -1 unless the value is a non-negative number.
  int64_t count() const;
  int8_t flag() const { return static_cast<int8_t>(std::min<int64_t>(count(), 1)); }

 private:
  friend struct JsonAccess;
  void find(std::span<const std::string_view> keys, std::span<JsonValue> values) const;

  std::array<uintptr_t, 2> element_{};
};

/// Parsed JSON. A syntax error is an InputError with the file and the line.
class JsonDocument {
 public:
  explicit JsonDocument(const File& file);
  /// Parses one line of a JSON Lines file.
  JsonDocument(std::string_view line, const Place& place);
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;
  ~JsonDocument();

  JsonValue root() const { return root_; }
  // These throw an InputError if the root has another type.
  JsonValue object() const;
  std::vector<JsonValue> objects() const;

 private:
  struct Parser;
  explicit JsonDocument(const Place& place);
  void parse(size_t size);
  /// Each thread keeps a pool of parsers, so that their buffers are allocated only once.
  static std::vector<std::unique_ptr<Parser>>& idle_parsers();

  Place place_;
  std::unique_ptr<Parser> parser_;
  JsonValue root_;
};

/// Writes a number of 2^53 or more with an exponent, so that callers can detect an id that has lost digits.
std::string number_text(double number);

}  // namespace hearsay::io
