#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"
#include "sources/formats.h"
#include "sources/platforms/records.h"

namespace hearsay::sources {
namespace {

/// A text, or nothing where Reddit has put a mark in its place.
std::string unless_deleted(JsonValue text, const Place& place, ReadReport& report) {
  constexpr std::array<std::string_view, 4> kMarks{"[deleted]", "[removed]", "[deleted by user]",
                                                   "[ Removed by Reddit ]"};
  if (!std::ranges::contains(kMarks, text.string())) return unescaped(text.text());
  report.skip_at("texts that Reddit marks as deleted or removed", place);
  return "";
}

/// Submissions and comments are numbered apart, so only a comment keeps the prefix of its kind.
std::string post_id(JsonValue name, std::string_view submission) {
  std::string id(name.string());
  if (id.empty() && name.count() >= 0) {
    // Some dumps give a parent as the number that its id spells in base 36.
    std::array<char, 16> digits{};
    id.assign(digits.data(), std::to_chars(digits.begin(), digits.end(), name.count(), 36).ptr);
  }
  if (id.starts_with("t3_")) return id.substr(3);
  return id.empty() || id.starts_with("t1_") || id == submission ? id : "t1_" + id;
}

/// The dumps are named RC_2024-05.zst, or SUBREDDIT_comments.zst. Submissions have RS_ and _submissions.
bool is_dump_of(const File& file, std::string_view prefix, std::string_view suffix) {
  const std::string_view name = file.name().substr(0, file.name().find('.'));
  return name.starts_with(prefix) || name.ends_with(suffix);
}

}  // namespace

void read_reddit_record(JsonValue record, const Place& place, Batch& batch) {
  const auto [id, title, selftext, body, link, parent, author, joined, created, score, subreddit, fetched, replies,
              kind, data, children] =
      record.pick("id", "title", "selftext", "body", "link_id", "parent_id", "author", "author_created_utc",
                  "created_utc", "score", "subreddit", "retrieved_on", "replies", "kind", "data", "children");
  if (kind.string() == "more") return batch.report.skip_at("links to more comments, which were not fetched", place);
  if (data.is_object()) return read_reddit_record(data, place, batch);
  if (const JsonValue list = data.otherwise(children); id.is_null() && list.is_array()) {
    for (const JsonValue item : list.items()) read_reddit_record(item, place, batch);
    return;
  }
  const bool is_comment = !link.is_null() || !parent.is_null();
  if (id.text().empty() || (!is_comment && title.is_null())) {
    place.refuse("is not a Reddit submission or comment: it needs an id, and a title, link_id or parent_id");
  }
  const std::string name = exact_id(id, place);
  LoosePost post{.id = std::string(without_reddit_prefix(name)),
                 .user = author.string() == "[deleted]" ? "" : author.text(),
                 .time = read_time(created, batch.report, *place.file),
                 // A score is upvotes less downvotes.
                 .likes = score.number() ? std::max<int64_t>(0, score.count()) : corpus::kUnknown,
                 .fetched = read_time(fetched, batch.report, *place.file),
                 .place = place};
  if (is_comment) {
    post.id.insert(0, "t1_");
    post.root = without_reddit_prefix(link.text());
    post.parent = post_id(parent, post.root);
    post.text = unless_deleted(body, place, batch.report);
  } else {
    post.text = titled(unless_deleted(title, place, batch.report), unless_deleted(selftext, place, batch.report));
    post.story = std::make_unique<corpus::Story>(corpus::Story{.publisher = subreddit.text()});
  }
  if (!joined.is_null()) batch.add_profile({.id = post.user, .created = read_time(joined, batch.report, *place.file)});
  batch.posts.push_back(std::move(post));
  if (replies.is_object()) read_reddit_record(replies, place, batch);
}

void read_reddit(const std::vector<File>& files, Builder& builder) {
  RecordReader reader(builder, read_reddit_record);
  // A month has too many comments to hold, so they come last, and only those on known submissions are kept.
  for (const bool comments : {false, true}) {
    for (const File& file : files) {
      const bool has_comments = is_dump_of(file, "RC_", "_comments");
      const bool is_dump = file.extension().empty() && (has_comments || is_dump_of(file, "RS_", "_submissions"));
      if (has_comments == comments && (is_dump || RecordReader::is_json(file))) reader.read(file, comments);
    }
  }
  reader.write();
}

}  // namespace hearsay::sources
