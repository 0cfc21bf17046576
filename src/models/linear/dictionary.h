#pragma once

#include <c10/util/flat_hash_map.h>

#include <span>
#include <string>

#include "checkpoint/archive.h"
#include "models/linear/terms.h"

namespace hearsay::models::linear {

/// Sorts the bag and adds up the values of each key.
void merge(Bag& bag);

/// The columns of one block of features.
class Dictionary {
 public:
  struct Rule {
    /// Sublinear tf-idf, for counts; otherwise values stay as they are.
    bool tf_idf = true;
    /// Leaves out terms of fewer training stories.
    int32_t min_stories = 1;
    /// The length of an encoded bag.
    float length = 1;
  };

  explicit Dictionary(Rule rule) : rule_(rule) {}

  /// Takes its terms from one block of the stories. Bags must have been merged, here and in encode().
  void fit(std::span<const Evidence> stories, size_t block);
  /// Drops unknown terms, and turns the others into columns and weights.
  void encode(Bag& bag) const;
  int64_t size() const { return std::ssize(keys_); }
  void persist(checkpoint::Archive& archive, const std::string& name);

 private:
  Rule rule_;
  std::vector<int64_t> keys_;
  std::vector<float> rarity_;
  ska::flat_hash_map<uint32_t, uint32_t> columns_;
};

/// Saves or loads a list of any length.
void persist_floats(checkpoint::Archive& archive, const std::string& name, std::vector<float>& values);

}  // namespace hearsay::models::linear
