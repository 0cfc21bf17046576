#pragma once

#include <array>
#include <cstdint>
#include <span>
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

/// A user's followers and followees, each sorted.
struct Circle {
  std::span<const int32_t> followers;
  std::span<const int32_t> followees;
};

/// The square matrix of (followers in common ∪ followees in common) over the union of the four sets, or 0 where that
/// is empty. The diagonal is 1.
std::vector<float> connectivity(const std::vector<Circle>& circles);

/// Writes D^-1/2 A D^-1/2 into the corner of a matrix whose rows are `stride` apart.
void normalise(std::span<const float> matrix, int64_t size, float* out, int64_t stride);

}  // namespace hearsay::models::somps
