#pragma once

#include <optional>

#include "eval/predictions.h"
#include "eval/result.h"
#include "run/settings.h"

namespace hearsay::run {

/// The results of a training run, as its folder holds them.
struct FinishedRun {
  static FinishedRun read(const base::Path& folder);

  /// Looks for the run's corpus, by its checksum, at `path` and then at the path in the run's settings.
  std::optional<corpus::Corpus> find_corpus(const std::string& path) const;
  bool is_split_by_event() const;
  /// The groups that the split kept apart.
  struct Events {
    std::unordered_map<std::string, int64_t> of_story;
    std::shared_ptr<const split::Grouping> grouping;
  };
  Events events(const corpus::Corpus& corpus) const;
  /// Holds the curve of deadlines.json if there is one, and is otherwise empty.
  std::vector<eval::DetectionCurve> curves() const;

  base::Path folder;
  Settings settings;
  eval::RunResult result;
  eval::Predictions predictions;
};

/// The contents of report.html. Without the corpus it has no map, and no story's text.
std::string page_of(FinishedRun run, const std::optional<corpus::Corpus>& corpus);

}  // namespace hearsay::run
