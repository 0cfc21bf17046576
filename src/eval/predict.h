#pragma once

#include <functional>
#include <span>
#include <vector>

#include "corpus/corpus.h"
#include "dist/group.h"
#include "models/estimator.h"

namespace hearsay::eval {

/// The one inference driver, for validation, testing, `predict`, `evaluate` and explanations. It divides some stories
/// among the ranks, and puts a model's answers together. Every call is collective.
class DistributedPredictor {
 public:
  /// Predicts for some threads. A rank may call it as often as it likes, whatever the others do.
  using Ask = std::function<metrics::Probabilities(std::span<const corpus::Thread>)>;

  DistributedPredictor(models::Predictor& predictor, corpus::Corpus corpus, std::vector<corpus::Row> stories,
                       dist::Group group);

  /// Every rank gets those of all the stories, in the order in which they were given. `observe` is called with each of
  /// this rank's threads, in order of row.
  metrics::Probabilities probabilities(const std::function<void(const corpus::Thread&)>& observe = {}) const;
  /// Calls `visit` with blocks of this rank's threads, in order of row. Lower ranks have the earlier stories.
  void for_each_block(const std::function<void(std::vector<corpus::Thread>&, const Ask&)>& visit) const;

 private:
  std::span<const corpus::Row> own_stories() const;

  models::Predictor& predictor_;
  corpus::Corpus corpus_;
  std::vector<corpus::Row> stories_;
  std::vector<corpus::Row> sorted_;

  dist::Group group_;
};

/// Collective. The probabilities of some of a task's own stories.
metrics::Probabilities predict(models::Predictor& predictor, const models::Task& task,
                               std::span<const corpus::Row> stories);

}  // namespace hearsay::eval
