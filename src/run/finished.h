#pragma once

#include <optional>

#include "io/json_file.h"
#include "run/predictions.h"
#include "run/settings.h"

namespace hearsay::run {

using io::read_json;
using io::reading;

/// A training run's results.
struct Finished {
  static Finished read(const base::Path& folder);

  /// The corpus that the run was made from, if that is what lies at `path`, or else at the run's own path.
  std::optional<corpus::Corpus> find_corpus(const std::string& path) const;
  bool is_split_by_event() const;
  /// The groups that the split kept apart.
  struct Events {
    std::unordered_map<std::string, int64_t> of_story;
    std::shared_ptr<const split::Grouping> grouping;
  };
  Events events(const corpus::Corpus& corpus) const;
  /// deadlines.json, or nothing.
  std::vector<nlohmann::ordered_json> deadlines() const;

  base::Path folder;
  Settings settings;
  nlohmann::ordered_json metrics;
  Predictions predictions;
};

}  // namespace hearsay::run
