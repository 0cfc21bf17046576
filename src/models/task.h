#pragma once

#include "checkpoint/shared.h"
#include "corpus/corpus.h"
#include "dist/resources.h"
#include "split/split.h"

namespace hearsay::models {

/// What is to be learnt, and with what.
struct Task {
  corpus::Corpus corpus;
  /// It holds no test labels.
  split::Split split;
  int64_t seed = 0;
  int64_t epochs = 0;
  dist::Resources resources;
  /// What other trials of a sweep need too. It holds for this very task, so a copy that is changed must reset it.
  checkpoint::Shared shared;
};

}  // namespace hearsay::models
