#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "corpus/schema.h"

namespace hearsay::split {

/// How stories are grouped when the corpus names no event for them.
enum class GroupMethod { kInferred, kDuplicates };

/// Which labelled stories belong together. Each list by story has -1, or 0 for a text, for an unlabelled one.
struct Grouping {
  /// `stories` are the whole corpus's, with their texts and with the time at which each appeared. Two events that share
  /// a text become one group if `joins_events`; otherwise the later copies move to the first one's group.
  static Grouping of(std::span<const corpus::Story> stories, GroupMethod method, bool joins_events);

  /// By story: its event, named or inferred.
  std::vector<int64_t> events;
  /// By story: text::fingerprint.
  std::vector<uint64_t> texts;
  /// By story: what a split by event keeps together. Groups are numbered from 0, the named ones first and by name.
  std::vector<int64_t> groups;
  /// By group.
  std::vector<std::string> names;

  GroupMethod method = GroupMethod::kInferred;
  // Counts of labelled stories.
  int64_t with_event = 0;
  int64_t without_event = 0;
  /// Those with no event that have a time.
  int64_t inferred_with_time = 0;

  /// What the groups are: "events", "inferred groups" and so on.
  std::string noun() const;
};

}  // namespace hearsay::split
