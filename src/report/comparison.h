#pragma once

#include <map>
#include <optional>

#include "metrics/bootstrap.h"
#include "report/results.h"

namespace hearsay::report {

/// What one seed of a model says of its test stories.
struct Answers {
  std::vector<std::string> classes;
  metrics::Scorer scorer;
  /// Another tool may give labels alone.
  bool has_probabilities = true;
  /// Answers on the same stories, in the same order, share this number.
  int64_t test_set = 0;
  /// From metrics.json. Folds that ran apart have none, since scores cannot be pooled.
  Json baselines;
};

/// Runs that differ only in their seeds and folds.
struct Contender {
  std::string name;
  std::vector<std::string> paths;
  std::vector<Answers> answers;
  // Another tool has none of these.
  Json protocol;
  std::map<std::string, std::string> settings;
  std::vector<Json> deadlines;
};

/// What a paired test resamples. All the test sets number their units alike.
struct Pairing {
  std::vector<metrics::Units> test_sets;
  /// "stories", "events", "inferred groups" and so on.
  std::string over;
};

/// Several models' scores, and each one's gain over the first.
class Comparison {
 public:
  /// Without a pairing there are no gains. The caveats are shown with the scores.
  Comparison(std::vector<Contender> contenders, const std::optional<Pairing>& pairing,
             std::vector<std::string> caveats);

  std::string html() const;
  std::string markdown() const;
  std::string latex() const;
  /// One table, with a number in each cell.
  std::string csv() const;
  /// Whether it is the first line of such a table, with no column added.
  static bool is_csv_header(std::string_view line);

 private:
  struct Gain {
    double mean;
    std::array<double, 2> interval;
    double p;
    /// For the number of models that are compared with the first.
    double corrected_p = kAbsent;
  };
  struct Row {
    std::string name;
    int64_t runs = 0;
    /// The headline scores, and then each class's F1.
    std::vector<metrics::Spread> scores;
    /// In accuracy and in macro-F1.
    std::vector<Gain> gains;
  };

  void add_scores();
  void add_baselines();
  void add_gains(const Pairing& pairing);
  void describe_test(const Pairing& pairing);
  /// What the scores measure, once for each protocol.
  std::string protocols() const;
  std::vector<Table> tables() const;
  Table differing_settings() const;

  std::vector<Contender> contenders_;
  std::vector<std::string> caveats_;
  std::vector<std::string> classes_;
  /// The contenders, and then the first run's baselines.
  std::vector<Row> rows_;
  std::string baselines_of_;
  std::string method_;
};

}  // namespace hearsay::report
