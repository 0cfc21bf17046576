#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "corpus/schema.h"

namespace hearsay::split {

/// The features of a story from which its event is inferred.
struct StoryClues {
  std::vector<std::string> words;
  corpus::Time time = corpus::kNoTime;
  int32_t label = 0;
  /// The number of the event that the corpus names, or -1.
  int64_t event = -1;
};

struct InferredEvents {
  /// Each story's cluster. Clusters are numbered from 0, in order of their earliest stories.
  std::vector<int64_t> of_story;
  /// Each cluster's three words with the highest tf-idf weights.
  std::vector<std::string> keywords;
};

/// Clusters stories by their words and times. A named event stays whole and apart from the other named ones, and
/// stories without an event may join it.
InferredEvents infer_events(std::span<const StoryClues> stories);

}  // namespace hearsay::split
