#pragma once

#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "corpus/schema.h"
#include "io/h5.h"

namespace hearsay::corpus {

/// Buffers rows of one table for writing. Each row is split into columns on arrival, while it is still in the cache.
template <class Item>
class PendingRows {
 public:
  PendingRows() {
    for_each_column<Item>([&](const char*, auto) { columns_.emplace_back(); });
  }

  void add(const Item& item) {
    auto column = columns_.begin();
    for_each_column<Item>([&]<class T>(const char*, T Item::* member) {
      const T& value = item.*member;
      if constexpr (std::is_same_v<T, std::string>) {
        const auto* bytes = reinterpret_cast<const uint8_t*>(value.data());
        column->bytes.insert(column->bytes.end(), bytes, bytes + value.size());
        column->numbers.push_back(std::ssize(value));
        text_bytes_ += value.size();
      } else {
        std::memcpy(&column->numbers.emplace_back(), &value, sizeof(T));
      }
      ++column;
    });
    ++rows_;
  }

  bool is_full() const { return rows_ >= 1 << 14 || text_bytes_ >= 1 << 24; }

  /// Writes every column except `withheld`, which the caller writes itself.
  void flush(io::H5File& file, const std::string& table, std::string_view withheld = "") {
    auto column = columns_.begin();
    for_each_column<Item>([&]<class T>(const char* name, T Item::* member) {
      const std::string path = table + "/" + name;
      if constexpr (std::is_same_v<T, std::string>) {
        if (name != withheld) {
          file.append(path + "/bytes", column->bytes);
          file.append_offsets(path + "/offsets", column->numbers);
        }
      } else {
        std::vector<T> values(rows_);
        for (size_t i = 0; i < rows_; ++i) std::memcpy(&values[i], &column->numbers[i], sizeof(T));
        file.append(path, values, 0, Item{}.*member);
      }
      column->bytes.clear();
      column->numbers.clear();
      ++column;
    });
    rows_ = text_bytes_ = 0;
  }

 private:
  struct Column {
    std::vector<uint8_t> bytes;
    /// Each text's size, or each value's bits.
    std::vector<int64_t> numbers;
  };

  std::vector<Column> columns_;
  size_t rows_ = 0;
  size_t text_bytes_ = 0;
};

}  // namespace hearsay::corpus
