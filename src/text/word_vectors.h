#pragma once

#include <cstdint>
#include <vector>

#include "base/files.h"
#include "text/vocabulary.h"

namespace hearsay::text {

/// The vectors that a file holds for a vocabulary's words.
struct WordVectors {
  int64_t width = 0;
  std::vector<int64_t> words;
  /// A row for each of `words`.
  std::vector<float> values;
};

/// Reads GloVe's text format, and word2vec's text or binary one (named `.bin`), optionally compressed or zipped. A word
/// takes the vector of its exact spelling, or else that of the first spelling that folds to it.
WordVectors read_word_vectors(const base::Path& path, const Vocabulary& vocabulary);

}  // namespace hearsay::text
