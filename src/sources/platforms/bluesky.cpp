// The views of the lexicon app.bsky.feed. The Python client saves the same keys in snake case.
#include <algorithm>

#include "sources/formats.h"
#include "sources/platforms/records.h"

namespace hearsay::sources {
namespace {

JsonValue field(JsonValue object, std::string_view key, std::string_view in_snake_case) {
  const auto [camel, snake] = object.pick(key, in_snake_case);
  return camel.otherwise(snake);
}

std::string read_actor(JsonValue actor, const Place& place, Batch& batch) {
  const auto [did, handle, description, verification] = actor.pick("did", "handle", "description", "verification");
  const JsonValue status = field(verification, "verifiedStatus", "verified_status");
  return batch.add_profile({.id = did.text(),
                            .handle = handle.string() == "handle.invalid" ? "" : handle.text(),
                            .name = field(actor, "displayName", "display_name").text(),
                            .description = description.text(),
                            .created = read_time(field(actor, "createdAt", "created_at"), batch.report, *place.file),
                            .verified = status.is_null() ? corpus::kUnknown : int8_t{status.string() == "valid"},
                            .followers = field(actor, "followersCount", "followers_count").count(),
                            .friends = field(actor, "followsCount", "follows_count").count(),
                            .statuses = field(actor, "postsCount", "posts_count").count()});
}

/// Whether the view stands for a post that was deleted, or that a block hides.
bool skip_if_withheld(JsonValue view, const Place& place, Batch& batch) {
  const bool is_withheld = field(view, "notFound", "not_found").otherwise(view["blocked"]).flag() == 1;
  if (is_withheld) batch.report.skip_at("posts that Bluesky reported as deleted or blocked", place);
  return is_withheld;
}

void read_post(JsonValue view, bool is_included, const Place& place, Batch& batch) {
  if (skip_if_withheld(view, place, batch)) return;
  const auto [uri, author, record] = view.pick("uri", "author", "record");
  if (uri.string().empty() || !record.is_object()) {
    place.refuse("is not a Bluesky thread, feed or search result: a post has a uri and a record");
  }
  const auto [text, reply, facets, tags] = record.pick("text", "reply", "facets", "tags");
  // The author's own program sets createdAt, so Bluesky sorts by indexedAt where that is earlier.
  const corpus::Time created = read_time(field(record, "createdAt", "created_at"), batch.report, *place.file);
  const corpus::Time indexed = read_time(field(view, "indexedAt", "indexed_at"), batch.report, *place.file);
  LoosePost post{
      .id = uri.text(),
      .parent = reply["parent"]["uri"].text(),
      .root = reply["root"]["uri"].text(),
      .user = read_actor(author, place, batch),
      .text = text.text(),
      .time = std::min(created, indexed) == corpus::kNoTime ? std::max(created, indexed) : std::min(created, indexed),
      .likes = field(view, "likeCount", "like_count").count(),
      .story = reply.is_object() ? nullptr : story_with_tags(tags, ""),
      .is_included = is_included,
      .place = place};
  for (const JsonValue facet : facets.items()) {
    for (const JsonValue feature : facet["features"].items()) {
      const auto [did, tag] = feature.pick("did", "tag");
      if (!did.is_null()) post.mentions.push_back(did.text());
      if (post.story && !tag.string().empty()) post.story->tags.push_back(tag.text());
    }
  }
  batch.posts.push_back(std::move(post));
}

void add_repost(JsonValue actor, JsonValue uri, JsonValue time, const Place& place, Batch& batch) {
  const std::string user = read_actor(actor, place, batch);
  // Only some responses give the repost's own address, so the id is made from its user and its post.
  batch.posts.push_back({.id = base::format("{} reposts {}", user, uri.string()),
                         .parent = uri.text(),
                         .user = user,
                         .kind = Kind::kRepost,
                         .time = read_time(time, batch.report, *place.file),
                         .place = place});
}

/// Reads an item of a feed, or a node of a thread with the nodes above and below it.
void read_item(JsonValue item, const Place& place, Batch& batch) {
  const auto [post, parent, replies, reply, reason] = item.pick("post", "parent", "replies", "reply", "reason");
  if (!post.is_object()) return read_post(item, false, place, batch);
  if (parent.is_object()) read_item(parent, place, batch);
  for (const JsonValue above : reply.pick("root", "parent")) {
    if (above.is_object()) read_post(above, true, place, batch);
  }
  const JsonValue reposter = reason["by"];
  read_post(post, reposter.is_object(), place, batch);
  if (reposter.is_object()) add_repost(reposter, post["uri"], field(reason, "indexedAt", "indexed_at"), place, batch);
  for (const JsonValue child : replies.items()) read_item(child, place, batch);
}

void read_record(JsonValue record, const Place& place, Batch& batch) {
  const auto [thread, feed, posts, error, did] = record.pick("thread", "feed", "posts", "error", "did");
  const JsonValue list = feed.otherwise(posts).otherwise(record["profiles"]);
  if (!error.is_null()) {
    batch.report.skip_at("errors that the server returned", place);
  } else if (list.is_array()) {
    for (const JsonValue item : list.items()) read_record(item, place, batch);
  } else if (const JsonValue reposters = field(record, "repostedBy", "reposted_by"); reposters.is_array()) {
    for (const JsonValue actor : reposters.items()) add_repost(actor, record["uri"], {}, place, batch);
  } else if (!did.is_null() && !record["handle"].is_null()) {
    // A response of getProfile, which alone has a user's counts.
    read_actor(record, place, batch);
  } else {
    read_item(thread.otherwise(record), place, batch);
  }
}

}  // namespace

void read_bluesky(const std::vector<File>& files, Builder& builder) { read_json_records(files, builder, read_record); }

}  // namespace hearsay::sources
