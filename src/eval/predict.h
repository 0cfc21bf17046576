#pragma once

#include <functional>
#include <span>
#include <vector>

#include "corpus/corpus.h"
#include "dist/group.h"
#include "models/estimator.h"

namespace hearsay::eval {

/// A saved model and the stories that it is to judge, which the ranks divide. Every call is collective.
class DistributedPredictor {
 public:
  /// Gives the model's verdicts on some threads. A rank may ask as often as it likes.
  using Ask = std::function<metrics::Probabilities(std::span<const corpus::Thread>)>;

  /// `stories` are in rising order.
  DistributedPredictor(models::Predictor& predictor, corpus::Corpus corpus, std::vector<corpus::Row> stories, dist::Group group);

  /// Every rank gets those of all the stories. `observe` is called with each of this rank's own, in order.
  metrics::Probabilities probabilities(const std::function<void(const corpus::Thread&)>& observe =
                                           [](const corpus::Thread&) {}) const;
  /// Calls `visit` with blocks of this rank's stories, in order. Lower ranks have the earlier stories.
  void for_each_block(const std::function<void(std::vector<corpus::Thread>&, const Ask&)>& visit) const;

 private:
  models::Predictor& predictor_;
  corpus::Corpus corpus_;
  std::vector<corpus::Row> stories_;
  dist::Group group_;
};

}  // namespace hearsay::eval
