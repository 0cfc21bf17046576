#pragma once

#include "eval/result.h"
#include "metrics/bootstrap.h"

namespace hearsay::eval {

/// What one seed of a model predicted for its test stories.
struct TestPredictions {
  std::vector<std::string> classes;
  metrics::Scorer scorer;
  /// Another tool may give labels alone.
  bool has_probabilities = true;
  /// Predictions for the same stories, in the same order, share this number.
  int64_t test_set = 0;
  /// Empty for folds that were run separately, since their baselines' scores cannot be pooled.
  std::map<std::string, SplitScores> baselines;
};

/// The runs that differ only in their seeds and folds.
struct ComparedModel {
  std::string name;
  std::vector<std::string> paths;
  std::vector<TestPredictions> runs;
  // Another tool's predictions have none of these.
  std::optional<Protocol> protocol;
  std::map<std::string, std::string> settings;
  std::vector<DetectionCurve> curves;
};

/// What a paired test resamples. A story or an event has the same unit number in all the test sets.
struct Pairing {
  std::vector<metrics::Units> test_sets;
  /// "stories", "events", "inferred groups" and so on.
  std::string over;
};

/// Several models' scores, and each one's gain over the first.
struct Comparison {
  struct Row {
    std::string name;
    int64_t runs = 0;
    /// Each of metrics::kHeadlines, and then each class's F1.
    std::vector<metrics::Spread> scores;
    /// In each of metrics::kTested. Empty for the first model, for a baseline, and without a pairing.
    std::vector<Gain> gains;
    /// The gains' p-values, corrected for the number of models that are compared with the first.
    std::vector<double> corrected_p;
  };

  /// Computes all the rest from `models` and `pairing`.
  void compute();

  std::vector<ComparedModel> models;
  std::optional<Pairing> pairing;
  /// Sentences to show with the scores.
  std::vector<std::string> caveats;
  std::vector<std::string> classes;
  /// The models, and then the baselines of the first model that has any.
  std::vector<Row> rows;
  std::string baselines_of;
};

}  // namespace hearsay::eval
