#pragma once

#include <chrono>
#include <cmath>
#include <string>
#include <string_view>

#include "io/dates.h"
#include "io/json_reader.h"
#include "sources/cascade.h"

/// What the readers of social media share. Several store the APIs' objects unchanged.
namespace hearsay::sources {

using io::JsonDocument, io::JsonValue;

/// About two centuries. A longer delay must be a mistake in the file.
constexpr double kLongestDelayMinutes = 1e8;

inline corpus::Time minutes_after(corpus::Time start, double minutes) { return start + std::llround(minutes * 60'000); }

/// When a tweet was posted, which its id encodes. Any other id gives Twitter's epoch, as a base for delays.
corpus::Time tweet_time(std::string_view id);

/// Reads Unix time or a written date. An unreadable one is reported, and gives kNoTime.
corpus::Time read_time(JsonValue value, ReadReport& report, const File& file, std::chrono::minutes zone = {},
                       io::DateStyle style = io::DateStyle::kUnknown);

/// An id as text. Throws an InputError if it was saved as a real number, and so has lost digits.
std::string exact_id(JsonValue id, const Place& place);

/// Twitter and Reddit write &, < and > as HTML entities, and escape nothing else.
std::string unescaped(std::string_view text);
/// A title and a body as one text. Either may be empty.
std::string titled(std::string_view title, std::string_view body);

/// Reads a user object of Twitter's API v1.1.
corpus::User read_twitter_user(JsonValue user, ReadReport& report, const File& file);

struct Tweet {
  corpus::Post post;
  /// The id of the tweet that it replies to or retweets.
  std::string parent;
};

/// Reads a tweet object of API v1.1, and adds its author and the users that it mentions to the cascade.
Tweet read_tweet(JsonValue tweet, Kind kind, Cascade& cascade, const Place& place);

/// The text of a Weibo repost, or nothing if it is only the app's default text.
std::string_view weibo_comment(std::string_view text, ReadReport& report, const File& file);

}  // namespace hearsay::sources
