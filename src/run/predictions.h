#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "metrics/scorer.h"
#include "split/split.h"

namespace hearsay::run {

/// What a run says of its validation, test and unlabelled stories. Test labels are first used here.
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
  /// The rows of all folds. An unlabelled story has one, with the mean of the folds' probabilities.
  static Predictions pool(const std::vector<Predictions>& folds);
  /// What csv() wrote, which has neither groups nor folds.
  static Predictions read(const base::Path& path);

  /// Every row must have a label.
  metrics::Scorer scorer() const { return {probabilities, labels, folds}; }
  /// What a resample draws: "stories", "events", "inferred groups" and so on.
  std::string unit_noun() const;
  metrics::Scores score(corpus::Part part) const;
  /// Leaves out the rows of a part.
  Predictions without(corpus::Part part) const;
  /// The validation or the test rows.
  Predictions only(corpus::Part part) const;
  /// In order of id.
  Predictions sorted() const;
  std::string csv() const;

 private:
  void add(const Predictions& from, size_t row);
};

/// `id,split` for every story.
std::string split_csv(const split::Split& split);
/// `id,split,fold`: each story's part in the final fit, and the fold that tests it.
std::string split_csv(const std::vector<split::Split>& folds);

}  // namespace hearsay::run
