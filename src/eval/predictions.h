#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "metrics/scorer.h"
#include "split/split.h"

namespace hearsay::eval {

/// A run's predictions for its validation, test and unlabelled stories. No earlier stage sees a test label.
struct Predictions {
  std::vector<std::string> classes;
  std::vector<std::string> ids;
  std::vector<corpus::Part> parts;
  std::vector<int32_t> labels;
  metrics::Probabilities probabilities;
  /// Each story's event, if the split is by event.
  std::vector<int64_t> groups;
  /// Names the groups. It may be null.
  std::shared_ptr<const split::Grouping> grouping;
  /// Each row's fold, if they were pooled.
  std::vector<int32_t> folds;

  /// The stories that need a prediction, in order.
  static std::vector<corpus::Row> wanted(const split::Split& split);
  /// `probabilities` has a row for each wanted story. A class that only test stories have gets 0.
  static Predictions of(const split::Split& split, const metrics::Probabilities& probabilities);
  /// Concatenates the folds. An unlabelled story gets a single row, with the mean of the folds' probabilities.
  static Predictions pool(const std::vector<Predictions>& folds);

  /// Every row must have a label.
  metrics::Scorer scorer() const { return {probabilities, labels, folds}; }
  /// What a resample draws: "stories", "events", "inferred groups" and so on.
  std::string unit_noun() const;
  metrics::Scores score(corpus::Part part) const;
  /// Leaves out the rows of a part.
  Predictions without(corpus::Part part) const;
  /// The validation or the test rows.
  Predictions only(corpus::Part part) const;
  /// The same rows, sorted by id.
  Predictions sorted() const;

 private:
  void add(const Predictions& from, size_t row);
};

}  // namespace hearsay::eval
