#pragma once

#include <string>
#include <vector>

#include "metrics/scores.h"
#include "run/trained.h"

namespace hearsay::run {

/// Hashes of the texts of the training and validation stories. A saved model keeps them, so that those stories can be
/// recognised in another corpus, where their ids may differ.
std::vector<int64_t> learnt_stories(const split::Split& split);

/// The labelled stories of another corpus that a model did not learn from, with their labels matched to its classes.
struct OtherCorpus {
  /// Refuses a corpus with no such story, or with no class that the model has.
  OtherCorpus(const Trained& trained, const corpus::Corpus& corpus, const std::vector<std::string>& model_classes);

  /// Sums the probabilities of the model's classes into those of the split's.
  metrics::Probabilities matched(const metrics::Probabilities& probabilities) const;

  /// Those stories are its test part, and every other counts as a training story.
  split::Split split;
  /// For each of the model's classes, its place among the split's.
  std::vector<int64_t> columns;
  int64_t left_out = 0;
};

}  // namespace hearsay::run
