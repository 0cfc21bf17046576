#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dist/group.h"
#include "eval/result.h"
#include "report/listing.h"
#include "run/folder/folder.h"
#include "sources/import.h"
#include "train/history.h"

namespace hearsay::run {

// These two are collective. Each begins the run in `settings.out`, resumes it, or finds it finished, and returns its
// result on rank 0.

/// Embeds if the model needs it, trains and scores. With folds but no fold, does so for each, pools the results, and
/// makes a final fit on all labelled stories.
eval::RunResult train(const Settings& given, const dist::Group& group);
/// Trains MetaPath2Vec alone.
eval::RunResult embed(const Settings& given, const dist::Group& group);

struct EvaluateOptions {
  std::string run;
  std::vector<std::string> overrides;
  /// Durations with commas between them.
  std::string cutoffs;
  /// Trains a model for each deadline.
  bool retrain = false;
  bool force = false;
};

/// Collective. Scores a finished run on its test stories, or on another corpus, at each deadline and then with no
/// cutoff. A curve on the run's own corpus is also added to its folder and its report. Only rank 0 gets the points.
eval::DetectionCurve evaluate(const EvaluateOptions& options, const dist::Group& group);

struct PredictOptions {
  std::string run;
  /// A corpus, or whatever `import` reads.
  std::string input;
  /// The CSV file to write, if any.
  std::string output;
  std::vector<std::string> overrides;
  bool explain = false;
  /// Lists the stories that are likeliest to be of this class, the likeliest first.
  std::string rank_by;
  /// How many of those stories to list. 0 lists them all.
  int64_t top = 0;
  /// How to read an input that is not a corpus.
  sources::ImportOptions reading;
  bool force = false;
};

struct PredictResult {
  report::Listing listing;
  /// Empty if the model was copied without its scores.
  std::optional<eval::TrackRecord> track_record;
};

/// Collective. Labels stories with a saved model. Rank 0 writes the output file, and only its result is complete.
PredictResult predict(const PredictOptions& options, const dist::Group& group);

/// What a sweep gives one of its trials.
struct Trial {
  Inputs inputs;
  /// Where the trials keep the work that they share.
  base::Path shared;
  /// On rank 0, the claim on `settings.out`.
  const checkpoint::Claim* claim = nullptr;
  /// Saves and returns after so many epochs, if the model would train for more.
  std::optional<int64_t> pause_after;
  /// Each rank's share of the memory that was free before any trial began.
  std::optional<int64_t> memory_budget;
};

/// Collective. The same run as train(). If it has paused, returns its best epoch so far; with folds, their mean.
std::optional<train::Epoch> train_trial(const Settings& settings, const Trial& trial, const dist::Group& group);

}  // namespace hearsay::run
