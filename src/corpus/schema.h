#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace hearsay::corpus {

constexpr int64_t kFormatVersion = 1;

/// A row number. The tables refer to each other by these.
using Row = int64_t;
constexpr Row kNoRow = -1;
/// Milliseconds since 1970, UTC.
using Time = int64_t;
constexpr Time kNoTime = std::numeric_limits<Time>::min();
/// Marks a count or a flag that the source does not give.
constexpr int8_t kUnknown = -1;

enum class Part : int8_t { kNone, kTrain, kValidation, kTest };
constexpr std::array<std::string_view, 4> kPartNames{"", "train", "validation", "test"};

enum class Kind : int8_t { kShare, kRepost, kReply };
constexpr std::array<std::string_view, 3> kKindNames{"share", "repost", "reply"};

// A default value means that the field is missing.

struct Story {
  std::string id;
  std::string text;
  std::string label;
  Row author = kNoRow;
  Time time = kNoTime;
  std::string event;
  std::string publisher;
  std::vector<std::string> tags;
  float rating = std::numeric_limits<float>::quiet_NaN();
  Part split = Part::kNone;
};

struct Post {
  std::string id;
  Row user = kNoRow;
  Kind kind = Kind::kShare;
  Time time = kNoTime;
  std::string text;
  /// An index into the thread's posts; none if the post answers the story itself.
  Row parent = kNoRow;
  int64_t likes = kUnknown;
  std::vector<Row> mentions;
};

struct User {
  std::string id;
  std::string handle;
  std::string name;
  std::string description;
  Time created = kNoTime;
  int8_t is_protected = kUnknown;
  int8_t verified = kUnknown;
  int8_t geo_enabled = kUnknown;
  int8_t default_profile = kUnknown;
  int8_t default_image = kUnknown;
  int64_t followers = kUnknown;
  int64_t friends = kUnknown;
  int64_t listed = kUnknown;
  int64_t favourites = kUnknown;
  int64_t statuses = kUnknown;
  int64_t max_posts_a_day = kUnknown;
};

/// A story with its posts. In a corpus they are sorted by time, and those without a time come last.
struct Thread {
  Story story;
  std::vector<Post> posts;

  /// When the story appeared: its own time, or else that of its earliest post.
  Time origin() const { return story.time != kNoTime || posts.empty() ? story.time : posts.front().time; }
};

struct Counts {
  int64_t stories = 0;
  int64_t posts = 0;
  int64_t users = 0;
  int64_t follows = 0;
  int64_t mentions = 0;
};

/// Calls `visit(name, member pointer)` for each plain column of the table of stories, posts or users. The writer and
/// the reader share these lists.
template <class Item, class Visit>
void for_each_column(Visit visit) {
  visit("id", &Item::id);
  if constexpr (std::is_same_v<Item, Story>) {
    visit("text", &Story::text);
    visit("label", &Story::label);
    visit("author", &Story::author);
    visit("time", &Story::time);
    visit("event", &Story::event);
    visit("publisher", &Story::publisher);
    visit("rating", &Story::rating);
    visit("split", &Story::split);
  } else if constexpr (std::is_same_v<Item, Post>) {
    visit("user", &Post::user);
    visit("kind", &Post::kind);
    visit("time", &Post::time);
    visit("text", &Post::text);
    visit("parent", &Post::parent);
    visit("likes", &Post::likes);
  } else {
    visit("handle", &User::handle);
    visit("name", &User::name);
    visit("description", &User::description);
    visit("created", &User::created);
    visit("protected", &User::is_protected);
    visit("verified", &User::verified);
    visit("geo_enabled", &User::geo_enabled);
    visit("default_profile", &User::default_profile);
    visit("default_image", &User::default_image);
    visit("followers", &User::followers);
    visit("friends", &User::friends);
    visit("listed", &User::listed);
    visit("favourites", &User::favourites);
    visit("statuses", &User::statuses);
    visit("max_posts_a_day", &User::max_posts_a_day);
  }
}

}  // namespace hearsay::corpus
