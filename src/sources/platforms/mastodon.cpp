#include "io/markup.h"
#include "sources/formats.h"
#include "sources/platforms/records.h"

namespace hearsay::sources {
namespace {

/// An account's id holds only on the server that was asked, but its address holds everywhere.
std::string user_id(JsonValue account, const Place& place) {
  const auto [address, id] = account.pick("url", "id");
  return exact_id(address.otherwise(id), place);
}

corpus::User read_account(JsonValue account, const Place& place, ReadReport& report) {
  const auto [handle, name, note, created, locked, avatar, followers, following, statuses] =
      account.pick("acct", "display_name", "note", "created_at", "locked", "avatar", "followers_count",
                   "following_count", "statuses_count");
  return {.id = user_id(account, place),
          .handle = handle.text(),
          .name = name.text(),
          .description = io::html_text(note.string()),
          .created = read_time(created, report, *place.file),
          .is_protected = locked.flag(),
          .default_image = avatar.is_null() ? corpus::kUnknown : int8_t{avatar.string().ends_with("/missing.png")},
          .followers = followers.count(),
          .friends = following.count(),
          .statuses = statuses.count()};
}

/// Returns the status's id.
std::string read_status(JsonValue status, bool is_included, const Place& place, Batch& batch) {
  const auto [id, address, parent, boosted, account, created, content, warning, likes, mentions, tags] =
      status.pick("id", "uri", "in_reply_to_id", "reblog", "account", "created_at", "content", "spoiler_text",
                  "favourites_count", "mentions", "tags");
  if (id.text().empty() || (content.is_null() && !boosted.is_object())) {
    place.refuse("is not a Mastodon status or context: a status has an id and content");
  }
  LoosePost post{.id = exact_id(id, place),
                 .user = batch.add_profile(read_account(account, place, batch.report)),
                 .time = read_time(created, batch.report, *place.file),
                 .is_included = is_included,
                 .address = address.text(),
                 .place = place};
  if (boosted.is_object()) {
    post.kind = Kind::kRepost;
    post.parent = read_status(boosted, true, place, batch);
  } else {
    post.parent = exact_id(parent, place);
    post.text = titled(warning.string(), io::html_text(content.string()));
    post.likes = likes.count();
    for (const JsonValue mention : mentions.items()) post.mentions.push_back(user_id(mention, place));
    if (post.parent.empty()) post.story = story_with_tags(tags, "name");
  }
  return batch.posts.emplace_back(std::move(post)).id;
}

void read_record(JsonValue record, const Place& place, Batch& batch) {
  const auto [id, error] = record.pick("id", "error");
  if (id.is_null() && !error.is_null()) return batch.report.skip_at("errors that the server returned", place);
  // A context has the statuses above and below one status. Scripts often save it beside or inside that status.
  bool has_parts = false;
  for (const JsonValue part : record.pick("status", "context", "statuses", "ancestors", "descendants")) {
    has_parts |= part.is_object() || part.is_array();
    if (part.is_object()) read_record(part, place, batch);
    for (const JsonValue status : part.items()) read_record(status, place, batch);
  }
  if (!has_parts || !record["content"].is_null()) read_status(record, false, place, batch);
}

}  // namespace

void read_mastodon(const std::vector<File>& files, Builder& builder) { read_json_records(files, builder, read_record); }

}  // namespace hearsay::sources
