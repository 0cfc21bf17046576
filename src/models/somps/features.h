#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "corpus/people.h"
#include "models/somps/config.h"

// The entries of the paper's tables 2 and 3, before they are standardised. Counts and spans of time have gone through
// log1p, and what is missing is NaN.

namespace hearsay::models::somps {

/// A user's activity begins with the fields of its Profile, of which the first five are flags.
enum Activity : size_t {
  kActivityFlags = corpus::Profile::kDescriptionWords,
  kPostsADay = corpus::Profile::kStatuses,
  /// At the user's first post on the story.
  kAccountDays,
  /// A sharer's posts on the story; for a reposter, the hours from the story's first share.
  kEngagement,
  kActivities,
};

/// The first users of a branch, in the order of their first posts.
struct Crowd {
  std::vector<corpus::Row> users;
  /// [users, kActivities].
  std::vector<float> activity;
};

Crowd crowd_of(const corpus::Thread& thread, Branch branch, const Config& config, const corpus::People& people);

/// The posts of a branch that have text.
std::vector<std::string_view> texts_of(const corpus::Thread& thread, Branch branch, const Config& config);

/// The first three count the kinds of post. Hashtags and mentioned users are distinct.
enum Count : size_t { kHashtags = 3, kLikes, kMentioned, kLifetimeDays, kCounts };

std::array<float, kCounts> counts_of(const corpus::Thread& thread);

}  // namespace hearsay::models::somps
