#pragma once

#include <chrono>
#include <cmath>
#include <string>
#include <string_view>

#include "io/json_reader.h"
#include "sources/cascade.h"

/// The objects that Twitter's and Weibo's APIs return, which several data sets store as they came.
namespace hearsay::sources {

using io::JsonDocument, io::JsonValue;

/// About two centuries. A longer delay must be a mistake in the file.
constexpr double kLongestDelayMinutes = 1e8;

inline corpus::Time minutes_after(corpus::Time start, double minutes) { return start + std::llround(minutes * 60'000); }

/// When a tweet was posted, which its id encodes. Any other id gives Twitter's epoch, so that delays can still be
/// added.
corpus::Time tweet_time(std::string_view id);

/// From Unix time or a written date. One that cannot be read is reported, and gives kNoTime.
corpus::Time read_time(JsonValue value, ReadReport& report, const File& file, std::chrono::minutes zone = {});

/// From a v1.1 user object.
corpus::User read_twitter_user(JsonValue user, ReadReport& report, const File& file);

struct Tweet {
  corpus::Post post;
  /// The tweet that it answers or repeats.
  std::string parent;
};

/// From a v1.1 tweet object. Its author and the users that it mentions join the cascade.
Tweet read_tweet(JsonValue tweet, Kind kind, Cascade& cascade, const Place& place);

/// What a Weibo repost says: nothing, if it is only the words that the app fills in.
std::string_view weibo_comment(std::string_view text, ReadReport& report, const File& file);

}  // namespace hearsay::sources
