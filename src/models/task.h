#pragma once

#include "checkpoint/shared.h"
#include "corpus/corpus.h"
#include "dist/resources.h"
#include "split/split.h"

namespace hearsay::models {

/// What a fit chose on validation stories, such as its number of epochs, by names of the model's own.
using Tuned = std::map<std::string, double>;

/// What is to be learnt, and with what.
struct Task {
  corpus::Corpus corpus;
  /// It holds no test labels.
  split::Split split;
  int64_t seed = 0;
  int64_t epochs = 0;
  dist::Resources resources;
  /// The stages that a sweep's trials share. They belong to this very task, so a copy that is changed must reset it.
  checkpoint::Shared shared;
  /// A final fit has no validation stories. In their place it has the medians of what its folds chose.
  Tuned tuned;

  double tuned_or(const std::string& name, double otherwise) const {
    return tuned.contains(name) ? tuned.at(name) : otherwise;
  }
};

}  // namespace hearsay::models
