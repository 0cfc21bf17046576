#include "sources/social.h"

#include <algorithm>
#include <array>

#include "base/format.h"
#include "base/text.h"

namespace hearsay::sources {
namespace {

std::string id_of(JsonValue object, const Place& place) {
  const auto [text, number] = object.pick("id_str", "id");
  return exact_id(text.otherwise(number), place);
}

}  // namespace

std::string unescaped(std::string_view text) {
  std::string plain;
  for (size_t at = 0; (at = text.find('&')) != std::string_view::npos;) {
    plain += text.substr(0, at + 1);
    text.remove_prefix(at + 1);
    for (const auto& [name, character] : {std::pair<std::string_view, char>("amp;", '&'), {"lt;", '<'}, {"gt;", '>'}}) {
      if (!text.starts_with(name)) continue;
      plain.back() = character;
      text.remove_prefix(name.size());
      break;
    }
  }
  return plain += text;
}

std::string titled(std::string_view title, std::string_view body) {
  return std::string(title).append(title.empty() || body.empty() ? "" : "\n").append(body);
}

std::string exact_id(JsonValue id, const Place& place) {
  std::string text = id.text();
  if (id.string().empty() && text.contains("e+")) {
    place.refuse("the id {} was saved as a real number, and has lost digits", text);
  }
  return text;
}

corpus::Time tweet_time(std::string_view id) {
  constexpr corpus::Time kEpoch = 1288834974657;
  // Ids below this one were issued in sequence, and encode no time.
  constexpr int64_t kFirstTimed = 29'700'859'247;
  const int64_t number = base::parse_number<int64_t>(id).value_or(0);
  return number < kFirstTimed ? kEpoch : kEpoch + (number >> 22);
}

corpus::Time read_time(JsonValue value, ReadReport& report, const File& file, std::chrono::minutes zone,
                       io::DateStyle style) {
  if (const auto seconds = value.number(); seconds && std::abs(*seconds) < 1e11) {
    return *seconds > 0 ? std::llround(*seconds * 1000) : corpus::kNoTime;
  }
  const std::string digits = value.string().empty() ? value.text() : "";
  const std::string_view text = digits.empty() ? value.string() : digits;
  if (text.empty()) return corpus::kNoTime;
  try {
    return io::parse_date(text, style, zone);
  } catch (const InputError&) {
    report.skip("dates that cannot be read", base::format("{} in {}", in_quotes(text), file.path()));
    return corpus::kNoTime;
  }
}

corpus::User read_twitter_user(JsonValue user, ReadReport& report, const File& file) {
  const auto [handle, name, description, created, is_protected, verified, geo, plain, plain_image] =
      user.pick("screen_name", "name", "description", "created_at", "protected", "verified", "geo_enabled",
                "default_profile", "default_profile_image");
  const auto [followers, friends, listed, favourites, statuses] =
      user.pick("followers_count", "friends_count", "listed_count", "favourites_count", "statuses_count");
  return {.id = id_of(user, {&file, 1}),
          .handle = handle.text(),
          .name = name.text(),
          .description = unescaped(description.string()),
          .created = read_time(created, report, file),
          .is_protected = is_protected.flag(),
          .verified = verified.flag(),
          .geo_enabled = geo.flag(),
          .default_profile = plain.flag(),
          .default_image = plain_image.flag(),
          .followers = followers.count(),
          .friends = friends.count(),
          .listed = listed.count(),
          .favourites = favourites.count(),
          .statuses = statuses.count()};
}

Tweet read_tweet(JsonValue tweet, Kind kind, Cascade& cascade, const Place& place) {
  const auto [text, full_text, extended, user, created, likes, entities, original, answered_text, answered] =
      tweet.pick("text", "full_text", "extended_tweet", "user", "created_at", "favorite_count", "entities",
                 "retweeted_status", "in_reply_to_status_id_str", "in_reply_to_status_id");
  std::string id = id_of(tweet, place);
  if (id.empty()) place.refuse("is not a tweet: it has no id");
  Tweet result{
      .post = {.id = std::move(id),
               .user = cascade.profile(read_twitter_user(user, cascade.report, *place.file)),
               .kind = kind,
               .time = read_time(created, cascade.report, *place.file),
               .text = unescaped(extended["full_text"].otherwise(full_text).otherwise(text).string()),
               .likes = likes.count()},
      .parent = original.is_object() ? id_of(original, place) : exact_id(answered_text.otherwise(answered), place)};
  for (const JsonValue mention : extended["entities"].otherwise(entities)["user_mentions"].items()) {
    const Row mentioned = cascade.user(id_of(mention, place));
    if (mentioned != kNoRow) result.post.mentions.push_back(mentioned);
  }
  return result;
}

std::string_view weibo_comment(std::string_view text, ReadReport& report, const File& file) {
  constexpr std::array<std::string_view, 6> kFilledIn{"转发微博", "轉發微博", "转发", "轉發", "Repost", "repost"};
  std::string_view bare = base::trim(text);
  for (const std::string_view stop : {"。", "."}) {
    if (bare.ends_with(stop)) bare.remove_suffix(stop.size());
  }
  if (!std::ranges::contains(kFilledIn, bare)) return text;
  report.note("reposts that say only \"Repost\", without that text", file.path());
  return "";
}

}  // namespace hearsay::sources
