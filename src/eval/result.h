#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/time.h"
#include "dist/software.h"
#include "io/json_keys.h"
#include "metrics/metric.h"
#include "train/history.h"

// What `train` and `evaluate` find. Each struct's `serialise` both writes and reads its part of a JSON file; see
// docs/reports.md for the keys. A score that is undefined, or that an older file lacks, is NaN.
namespace hearsay::eval {

/// A value with its 95% interval.
struct Estimate {
  double value = NAN;
  double low = NAN;
  double high = NAN;
};

/// How far one model's score is above another's on the same stories, with the p-value of a paired test.
struct Gain : Estimate {
  double p = NAN;
  void serialise(auto json) {
    json("gain", value);
    HEARSAY_JSON_KEYS(json, low, high, p);
  }
};

/// By a metric's key.
using Gains = std::map<std::string, Gain>;
inline Gain gain_in(const Gains& gains, const metrics::Metric& metric) {
  return gains.contains(metric.key) ? gains.at(metric.key) : Gain();
}

/// The ends of a 95% bootstrap interval for every score.
struct Intervals {
  /// What was resampled, such as "stories" or "events", and how many of them there are.
  std::string over;
  int64_t units = 0;
  /// Empty for a baseline, which has no intervals by class.
  std::vector<std::string> class_names;
  metrics::Scores low;
  metrics::Scores high;
  void serialise(io::JsonFields json);
};

/// The few scores that are kept for each event, and with a saved model.
struct BriefScores {
  int64_t count = 0;
  double accuracy = 0;
  double macro_f1 = 0;
  void serialise(auto json) { HEARSAY_JSON_KEYS(json, count, accuracy, macro_f1); }
};

struct EventScores : BriefScores {
  std::string name;
  void serialise(auto json) { HEARSAY_JSON_KEYS(json, name, count, accuracy, macro_f1); }
};

/// The mean of the events' scores, in which a small event weighs as much as a large one.
struct EventMean {
  int64_t events = 0;
  double accuracy = 0;
  double macro_f1 = 0;
  void serialise(auto json) { HEARSAY_JSON_KEYS(json, events, accuracy, macro_f1); }
};

/// The scores on the validation stories, or on the test stories.
struct PartScores : metrics::Scores {
  std::vector<std::string> class_names;
  std::optional<Intervals> intervals;
  // Only a model's test scores have these two, and only under a split by event. The largest events come first.
  std::optional<EventMean> event_mean;
  std::vector<EventScores> events;
  // Only a baseline's test scores have these two, for each of metrics::kTested.
  Gains model_gain;
  Gains gain_over_largest_class;

  /// `score` takes a number from a metrics::Scores, as a metrics::Metric does.
  Estimate estimate(auto score) const {
    return intervals ? Estimate{score(*this), score(intervals->low), score(intervals->high)} : Estimate{score(*this)};
  }
  void serialise(io::JsonFields json);
};

/// The scores of a model, a fold or a baseline.
struct SplitScores {
  PartScores validation;
  PartScores test;
  /// For a fold that tests a single event, the name of that event.
  std::optional<std::string> event;
  void serialise(auto json) {
    HEARSAY_JSON_KEYS(json, validation, test);
    HEARSAY_JSON_OPTIONAL_KEYS(json, event);
  }
};

/// How the stories were split, and how much the test stories share with the training stories.
struct Protocol {
  std::string description;
  std::string kind;
  int64_t folds = 0;
  /// What a split by event keeps apart, such as "events" or "inferred groups".
  std::string groups;
  int64_t stories_without_event = 0;
  /// "text" or "text and time". Empty if every story names its event.
  std::optional<std::string> events_inferred_from;
  // These two are shares of the test stories.
  double test_event_in_training = 0;
  double test_text_in_training = 0;
  bool graph_saw_test_stories = false;
  bool given_split_set_aside = false;

  /// Whether the test stories are so like the training stories that the scores say little about new events.
  bool leaks() const { return test_event_in_training >= 0.05 || graph_saw_test_stories; }
  void serialise(auto json) {
    HEARSAY_JSON_KEYS(json, description, kind, folds, groups, stories_without_event, events_inferred_from,
                      test_event_in_training, test_text_in_training, graph_saw_test_stories, given_split_set_aside);
  }
};

/// What the job that finished a run used. The times and the traffic of the fit are means over the ranks.
struct Timing {
  std::string device;
  std::string vector_target;
  int64_t ranks = 0;
  int64_t threads = 0;
  double total_seconds = 0;
  double prepare_seconds = 0;
  double fit_seconds = 0;
  double communication_seconds = 0;
  double waiting_seconds = 0;
  double messages = 0;
  double message_bytes = 0;
  int64_t peak_memory_bytes = 0;
  std::optional<double> embed_seconds;
  std::optional<int64_t> walk_steps;
  std::vector<double> epoch_seconds;
  void serialise(auto json) {
    json("device", device);
    HEARSAY_JSON_OPTIONAL_KEYS(json, vector_target);
    HEARSAY_JSON_KEYS(json, ranks, threads, total_seconds, prepare_seconds, fit_seconds, communication_seconds,
                      waiting_seconds, messages, message_bytes, peak_memory_bytes);
    HEARSAY_JSON_OPTIONAL_KEYS(json, embed_seconds, walk_steps, epoch_seconds);
  }
};

/// metrics.json. The run of `embed` has no scores.
struct RunResult : SplitScores {
  static RunResult read(const base::Path& path);
  std::string json() const;
  void serialise(io::JsonFields json);

  bool has_scores() const { return !test.class_names.empty(); }
  bool was_tested() const { return test.count > 0; }
  // Reports show the test part, or the validation part if nothing was tested.
  const char* reported_name() const { return was_tested() ? "test" : "validation"; }
  const PartScores& reported(const SplitScores& of) const { return was_tested() ? of.test : of.validation; }
  const PartScores& reported() const { return reported(*this); }

  std::vector<SplitScores> folds;
  std::map<std::string, SplitScores> baselines;
  /// Empty for a run of 0.2.0.
  std::optional<Protocol> protocol;
  /// The values that the folds tuned, which the final fit then used.
  std::map<std::string, double> final_fit;
  std::optional<int64_t> best_epoch;
  Timing timing;
  std::string version;
  std::string commit;
  std::optional<dist::Software> software;
  std::string corpus_checksum;
  /// The checksums of the files of the run that later commands read, by name.
  std::vector<std::pair<std::string, std::string>> files;
};

/// A line of log.jsonl.
struct EpochResult : train::Epoch {
  static std::vector<EpochResult> read_log(const base::Path& path);
  std::string json() const;
  void serialise(io::JsonFields json);

  /// Counted from 1.
  int64_t epoch = 0;
};

/// model/scores.json: the part of metrics.json that goes with a model when it is copied. It can be read from either.
struct TrackRecord {
  static TrackRecord of(const RunResult& result);
  static TrackRecord read(const base::Path& path);
  std::string json() const;
  void serialise(io::JsonFields json);

  BriefScores test;
  std::map<std::string, BriefScores> baselines;
  std::optional<Protocol> protocol;
};

/// deadlines.json: the test scores when only what was known at each deadline is used.
struct DetectionCurve {
  struct Point {
    /// Empty for no cutoff.
    std::optional<base::Duration> cutoff;
    // These three count what the cutoff keeps of the test stories.
    int64_t posts = 0;
    int64_t replies = 0;
    int64_t stories_without_posts = 0;
    PartScores test;
    void serialise(io::JsonFields json);
  };

  static DetectionCurve read(const base::Path& path);
  std::string json() const;
  void serialise(io::JsonFields json);

  /// Says how the points were measured.
  std::string note;
  bool is_on_own_corpus = false;
  std::optional<Protocol> protocol;
  std::vector<Point> points;
};

}  // namespace hearsay::eval
