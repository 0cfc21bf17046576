#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "corpus/schema.h"

namespace hearsay::split {

/// What inferring events needs of a story.
struct StoryClues {
  std::vector<std::string> words;
  corpus::Time time = corpus::kNoTime;
  int32_t label = 0;
  /// The number of the event that the corpus names, or -1.
  int64_t event = -1;
};

struct InferredEvents {
  /// Each story's cluster. They are numbered from 0, in order of their earliest stories.
  std::vector<int64_t> of_story;
  /// Each cluster's three heaviest words.
  std::vector<std::string> keywords;
};

/// Clusters stories by their words and times. A named event stays whole and apart from the other named ones, and
/// stories without an event may join it.
InferredEvents infer_events(std::span<const StoryClues> stories);

}  // namespace hearsay::split
