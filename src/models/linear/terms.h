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

/// A key may repeat until the bag is merged.
using Bag = std::vector<Term>;
/// A bag for each block of features.
using StoryFeatures = std::vector<Bag>;

uint32_t key_of(std::string_view text);
/// Adds the character n-grams of these lengths.
void add_grams(Bag& bag, std::string_view text, int shortest, int longest);
/// The same, of each word between two spaces.
void add_grams_within_words(Bag& bag, std::string_view text, int shortest, int longest);
/// Leaves one term for each key, with the sum of its values.
void merge(Bag& bag);

// What is read of a thread. They bound the work that one story can cause.
std::string_view source_of(const corpus::Thread& thread);
/// The texts of the earliest posts that say something of their own.
std::vector<std::string_view> replies_of(const corpus::Thread& thread);

/// Names users by their ids, so that a model knows them in another corpus.
class Spreaders {
 public:
  explicit Spreaders(const corpus::Corpus& corpus);

  /// The author and the earliest other users, once each, weighing 1 / (minutes since the story appeared + 1).
  Bag of(const corpus::Thread& thread) const;

 private:
  std::vector<uint32_t> keys_;
};

/// The linear model's five blocks, merged: the source's characters and its words, the replies' words, and the
/// spreaders, weighted and not.
StoryFeatures features_of(const corpus::Thread& thread, const Spreaders& spreaders);

}  // namespace hearsay::models::linear
