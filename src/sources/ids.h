#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "corpus/schema.h"

namespace hearsay::sources {

/// Numbers distinct strings in order of first sight, at about 25 bytes each beyond their own.
class Ids {
 public:
  /// The string's number, and whether it is new.
  std::pair<corpus::Row, bool> insert(std::string_view id);
  /// kNoRow if it has not been seen.
  corpus::Row find(std::string_view id) const;
  /// Hides the cache miss of an insert that comes soon.
  void prefetch(std::string_view id) const;
  std::string_view operator[](corpus::Row row) const {
    return std::string_view(bytes_).substr(offsets_[row], offsets_[row + 1] - offsets_[row]);
  }
  int64_t size() const { return std::ssize(offsets_) - 1; }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;
  struct Slot {
    uint32_t hash = 0;
    uint32_t row = kFree;
  };

  size_t locate(std::string_view id, uint32_t hash) const;
  void grow();

  std::string bytes_;
  std::vector<size_t> offsets_{0};
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace hearsay::sources
