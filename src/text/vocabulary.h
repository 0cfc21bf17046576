#pragma once

#include <c10/util/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dist/group.h"

namespace hearsay::text {

using WordCounts = ska::flat_hash_map<std::string, int64_t>;

class Vocabulary {
 public:
  Vocabulary() = default;
  explicit Vocabulary(std::vector<std::string> words);
  /// Collective. Keeps the words that all ranks together saw at least `min_count` times, commonest first.
  static Vocabulary agree(const WordCounts& own, int64_t min_count, const dist::Group& group);

  const std::vector<std::string>& words() const { return words_; }
  std::optional<int32_t> find(const std::string& word) const;
  /// Leaves out unknown words.
  std::vector<int32_t> encode(const std::vector<std::string>& tokens) const;

 private:
  std::vector<std::string> words_;
  ska::flat_hash_map<std::string, int32_t> ids_;
};

}  // namespace hearsay::text
