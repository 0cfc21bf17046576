#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "corpus/corpus.h"

namespace hearsay::models::linear {

/// An n-gram or a user, by its hash, and how much of it there is. Once encoded, the key is a column.
struct Term {
  uint32_t key;
  float value;
};

/// Until it is encoded, a key may repeat; its values add up.
using Bag = std::vector<Term>;
/// A bag for each block of features.
using Evidence = std::vector<Bag>;

/// Character 2-5-grams within words. In a script without spaces, 1-3-grams.
Bag character_grams(std::string_view text);
/// Word 1-2-grams; none in a script without spaces.
Bag word_grams(std::string_view text);
/// The words of the earliest posts that have text, with `?` and `!`. In a script without spaces, character 1-2-grams.
Bag reply_words(const corpus::Thread& thread);

/// Names users by their ids, so that a model knows them in another corpus.
class Spreaders {
 public:
  explicit Spreaders(const corpus::Corpus& corpus);

  /// The author and the earliest other users, once each, weighing 1 / (minutes since the story appeared + 1).
  Bag of(const corpus::Thread& thread) const;

 private:
  std::vector<uint32_t> keys_;
};

}  // namespace hearsay::models::linear
