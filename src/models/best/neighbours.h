#pragma once

#include <span>
#include <string>
#include <vector>

#include "checkpoint/archive.h"
#include "models/linear/terms.h"

namespace hearsay::models::best {

/// An inverted index of one block of the training stories.
class Neighbours {
 public:
  /// The stories are encoded.
  void fit(std::span<const linear::Evidence> stories, size_t block, int64_t columns);
  /// The cosine of an encoded bag with each of them.
  std::vector<float> similarities(const linear::Bag& bag, size_t stories) const;
  void persist(checkpoint::Archive& archive, const std::string& name);

 private:
  /// Where each column's entries begin.
  std::vector<int64_t> offsets_;
  /// Terms whose key is a story, as the words that an archive holds.
  std::vector<int64_t> entries_;
};

}  // namespace hearsay::models::best
