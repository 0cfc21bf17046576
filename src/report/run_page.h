#pragma once

#include "base/document.h"
#include "report/results.h"

namespace hearsay::report {

/// What a run's page shows.
struct RunView {
  /// The run itself, or one of its folds.
  struct Fit {
    Json metrics;
    /// The lines of log.jsonl.
    std::vector<Json> epochs;
  };
  struct Mistake {
    std::string id;
    std::string text;
    std::string label;
    std::string predicted;
    double probability = 0;
  };
  /// The stories whose answer has more than this probability, and how many of those answers were right.
  struct Threshold {
    double probability = 0;
    int64_t stories = 0;
    int64_t right = 0;
  };
  /// The embeddings of all the stories, or of a sample.
  struct Sample {
    std::vector<std::string> ids;
    std::vector<std::string> labels;
    std::vector<float> vectors;
    int64_t out_of = 0;
    /// Which fit they come from, as in " in fold 0".
    std::string source;
  };

  std::string folder;
  /// The model's kind.
  std::string model;
  std::string subtitle;
  base::Document settings;
  Json metrics;
  std::vector<Json> deadlines;
  std::vector<Fit> fits;
  /// The most confident first.
  std::vector<Mistake> mistakes;
  /// The first is 0.
  std::vector<Threshold> thresholds;
  Sample sample;
  std::vector<std::string> warnings;
};

std::string run_page(const RunView& run);

}  // namespace hearsay::report
