#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hearsay::base {

/// Gives each distinct string an index, in order of insertion. It needs about 25 bytes a string besides the text.
class Interner {
 public:
  static constexpr int64_t kAbsent = -1;

  /// Returns the string's index, and whether the string is new.
  std::pair<int64_t, bool> insert(std::string_view id);
  /// Returns kAbsent if the string was never inserted.
  int64_t find(std::string_view id) const;
  /// Call it shortly before insert(), to hide that call's cache miss.
  void prefetch(std::string_view id) const;
  std::string_view operator[](int64_t index) const {
    return std::string_view(bytes_).substr(offsets_[index], offsets_[index + 1] - offsets_[index]);
  }
  int64_t size() const { return std::ssize(offsets_) - 1; }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;
  struct Slot {
    uint32_t hash = 0;
    uint32_t index = kFree;
  };

  size_t locate(std::string_view id, uint32_t hash) const;
  void grow();

  std::string bytes_;
  std::vector<size_t> offsets_{0};
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace hearsay::base
