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

}  // namespace hearsay::split
