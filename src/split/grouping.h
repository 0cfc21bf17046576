#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "corpus/schema.h"

namespace hearsay::split {

/// How stories are grouped when the corpus names no event for them.
enum class GroupMethod { kInferred, kDuplicates };

/// Which labelled stories belong together. For an unlabelled story, `events` and `groups` hold -1, and `texts` 0.
struct Grouping {
  /// Takes all the corpus's stories, with their texts and the times at which they appeared. If `joins_events`, two
  /// events that share a text become one group. Otherwise the later copies move to the first copy's group.
  static Grouping of(std::span<const corpus::Story> stories, GroupMethod method, bool joins_events);

  /// Each story's event, named or inferred.
  std::vector<int64_t> events;
  /// Each story's text::fingerprint().
  std::vector<uint64_t> texts;
  /// Each story's group, which a split by event keeps together. The named groups come first, sorted by name.
  std::vector<int64_t> groups;
  /// Each group's name.
  std::vector<std::string> names;

  GroupMethod method = GroupMethod::kInferred;
  // Counts of labelled stories.
  int64_t with_event = 0;
  int64_t without_event = 0;
  /// The stories that have a time but no event.
  int64_t inferred_with_time = 0;

  /// What messages call the groups: "events", "inferred groups" and so on.
  std::string noun() const;
};

/// For each text, the index of the first text in its group. Two texts are near-duplicates if their sets of words,
/// without links and mentions, have a Jaccard similarity of at least 0.5. The groups are the connected components.
/// A text with no words is a group of its own.
std::vector<int64_t> near_duplicate_groups(const std::vector<std::string>& texts);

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
