// X's API v2, as twarc2 saves it: pages, flattened tweets, or CSV.
#include <algorithm>
#include <deque>

#include "base/text.h"
#include "io/stream.h"
#include "sources/formats.h"
#include "sources/platforms/records.h"
#include "sources/tables/table_reader.h"

namespace hearsay::sources {
namespace {

/// The time that the id encodes, for an export that did not ask for created_at.
corpus::Time time_or_id(corpus::Time time, std::string_view id) {
  return time != corpus::kNoTime || tweet_time(id) == tweet_time("") ? time : tweet_time(id);
}

/// Sets what a tweet is from what it refers to. A quote starts a conversation, and so a story, of its own.
void classify(LoosePost& tweet, std::string_view retweeted, JsonValue hashtags, JsonValue mentions) {
  tweet.time = time_or_id(tweet.time, tweet.id);
  if (tweet.root == tweet.id) tweet.root.clear();
  if (!retweeted.empty()) {
    // Its text, likes and mentions are only a copy of the original's.
    tweet.kind = Kind::kRepost;
    tweet.parent = retweeted;
    tweet.text.clear();
    tweet.likes = int64_t{corpus::kUnknown};
    return;
  }
  if (tweet.parent.empty() && tweet.root.empty()) tweet.story = story_with_tags(hashtags, "tag");
  for (const JsonValue mention : mentions.items()) {
    const auto [id, handle] = mention.pick("id", "username");
    tweet.mentions.push_back(!mention.is_object() ? mention.text()
                             : id.is_null()       ? "@" + handle.text()
                                                  : exact_id(id, tweet.place));
  }
}

std::string read_user(JsonValue user, const Place& place, Batch& batch) {
  const auto [id, handle, name, description, created, is_protected, verified, image, metrics] =
      user.pick("id", "username", "name", "description", "created_at", "protected", "verified", "profile_image_url",
                "public_metrics");
  const auto [followers, following, listed, likes, tweets] =
      metrics.pick("followers_count", "following_count", "listed_count", "like_count", "tweet_count");
  return batch.add_profile(
      {.id = exact_id(id, place),
       .handle = handle.text(),
       .name = name.text(),
       .description = unescaped(description.string()),
       .created = read_time(created, batch.report, *place.file),
       .is_protected = is_protected.flag(),
       .verified = verified.flag(),
       .default_image = image.is_null() ? corpus::kUnknown : int8_t{image.string().contains("/default_profile")},
       .followers = followers.count(),
       .friends = following.count(),
       .listed = listed.count(),
       .favourites = likes.count(),
       .statuses = tweets.count()});
}

/// A tweet of API v1.1, as twarc's first version saves it.
void read_old_tweet(JsonValue object, bool is_included, const Place& place, Batch& batch) {
  const JsonValue original = object["retweeted_status"];
  if (original.is_object()) read_old_tweet(original, true, place, batch);
  Cascade cascade;
  auto [post, parent] = read_tweet(object, Kind::kReply, cascade, place);
  LoosePost tweet{.id = post.id,
                  .parent = parent,
                  .user = post.user == kNoRow ? "" : batch.add_profile(cascade.people[post.user].user),
                  .text = post.text,
                  .time = post.time,
                  .likes = post.likes,
                  .is_included = is_included,
                  .place = place};
  const JsonValue entities = object["extended_tweet"]["entities"].otherwise(object["entities"]);
  classify(tweet, original.is_object() ? parent : "", {}, {});
  if (tweet.story) tweet.story = story_with_tags(entities["hashtags"], "text");
  if (!original.is_object()) {
    for (const Row user : post.mentions) tweet.mentions.push_back(cascade.people[user].user.id);
  }
  batch.report.merge(cascade.report);
  batch.posts.push_back(std::move(tweet));
}

void read_new_tweet(JsonValue object, bool is_included, corpus::Time fetched, const Place& place, Batch& batch) {
  const auto [id, text, long_form, author_id, author, created, conversation, references, metrics, entities] =
      object.pick("id", "text", "note_tweet", "author_id", "author", "created_at", "conversation_id",
                  "referenced_tweets", "public_metrics", "entities");
  if (id.text().empty() || text.is_null())
    place.refuse("is not a tweet or a page of them: a tweet has an id and a text");
  LoosePost tweet{.id = exact_id(id, place),
                  .root = exact_id(conversation, place),
                  .user = read_user(author, place, batch),
                  .text = unescaped(long_form["text"].otherwise(text).text()),
                  .time = read_time(created, batch.report, *place.file),
                  .likes = metrics["like_count"].count(),
                  .is_included = is_included,
                  .fetched = fetched,
                  .place = place};
  if (tweet.user.empty()) tweet.user = exact_id(author_id, place);
  std::string retweeted;
  for (const JsonValue reference : references.items()) {
    const auto [type, other, its_text] = reference.pick("type", "id", "text");
    if (type.string() == "retweeted") retweeted = exact_id(other, place);
    if (type.string() == "replied_to") tweet.parent = exact_id(other, place);
    // A flattened tweet holds those that it refers to, and the profiles of those whom it mentions.
    if (!its_text.is_null()) read_new_tweet(reference, true, fetched, place, batch);
  }
  const auto [hashtags, mentions] = long_form["entities"].otherwise(entities).pick("hashtags", "mentions");
  for (const JsonValue mention : mentions.items()) {
    if (!mention["name"].is_null()) read_user(mention, place, batch);
  }
  classify(tweet, retweeted, hashtags, mentions);
  batch.posts.push_back(std::move(tweet));
}

void read_record(JsonValue record, const Place& place, Batch& batch) {
  const auto [data, includes, errors, meta, twarc, old_id, old_user] =
      record.pick("data", "includes", "errors", "meta", "__twarc", "id_str", "user");
  if (!old_id.is_null() || old_user.is_object()) return read_old_tweet(record, false, place, batch);
  const corpus::Time fetched = read_time(twarc["retrieved_at"], batch.report, *place.file);
  const auto read_object = [&](JsonValue object) {
    const bool is_user = !object["username"].is_null() && object["text"].is_null();
    is_user ? void(read_user(object, place, batch)) : read_new_tweet(object, false, fetched, place, batch);
  };
  if (data.is_null() && ((errors.is_null() && meta.is_null()) || !record["id"].is_null())) return read_object(record);
  for (const JsonValue user : includes["users"].items()) read_user(user, place, batch);
  for (const JsonValue tweet : includes["tweets"].items()) read_new_tweet(tweet, true, fetched, place, batch);
  if (data.is_object()) read_object(data);
  for (const JsonValue object : data.items()) read_object(object);
  batch.report.skip_at("errors that X returned, as for deleted tweets and users", place, std::ssize(errors.items()));
}

const Layout kCsv{"tweets",
                  {"id", "text", "conversation_id"},
                  {"referenced_tweets.replied_to.id",
                   "referenced_tweets.retweeted.id",
                   "retweeted_user_id",
                   "author_id",
                   "created_at",
                   "public_metrics.like_count",
                   "entities.hashtags",
                   "entities.mentions",
                   "author.username",
                   "author.name",
                   "author.description",
                   "author.created_at",
                   "author.protected",
                   "author.verified",
                   "author.profile_image_url",
                   "author.public_metrics.followers_count",
                   "author.public_metrics.following_count",
                   "author.public_metrics.listed_count",
                   "author.public_metrics.tweet_count",
                   "__twarc.retrieved_at"}};

/// twarc2 csv writes a line break as \n.
std::string csv_text(std::string_view cell) {
  std::string text;
  for (size_t at = 0; (at = cell.find("\\n")) != std::string_view::npos; cell.remove_prefix(at + 2)) {
    text.append(cell.substr(0, at)).push_back('\n');
  }
  return unescaped(text.append(cell));
}

void read_row(const TableRow& row, Batch& batch) {
  const std::string_view image = row.optional_text("author.profile_image_url");
  corpus::User author{.id = std::string(row.reference("author_id")),
                      .handle = std::string(row.optional_text("author.username")),
                      .name = std::string(row.optional_text("author.name")),
                      .description = csv_text(row.optional_text("author.description")),
                      .created = row.time("author.created_at"),
                      .is_protected = row.flag("author.protected"),
                      .verified = row.flag("author.verified"),
                      .default_image = image.empty() ? corpus::kUnknown : int8_t{image.contains("/default_profile")},
                      .followers = row.count("author.public_metrics.followers_count"),
                      .friends = row.count("author.public_metrics.following_count"),
                      .listed = row.count("author.public_metrics.listed_count"),
                      .statuses = row.count("author.public_metrics.tweet_count")};
  LoosePost tweet{.id = std::string(row.id("id")),
                  .parent = std::string(row.reference("referenced_tweets.replied_to.id")),
                  .root = std::string(row.reference("conversation_id")),
                  .user = author.id,
                  .text = csv_text(row.text("text")),
                  .time = row.time("created_at"),
                  .likes = row.count("public_metrics.like_count"),
                  .fetched = row.time("__twarc.retrieved_at"),
                  .place = row.place()};
  const auto json_cell = [&](std::string_view column) {
    return JsonDocument(base::trim(row.optional_text(column)).empty() ? "[]" : row.text(column), row.place());
  };
  const JsonDocument hashtags = json_cell("entities.hashtags");
  const JsonDocument mentions = json_cell("entities.mentions");
  const std::string_view retweeted = row.reference("referenced_tweets.retweeted.id");
  // Unless it is told not to, twarc2 csv puts the original's text, likes and entities in a retweet's row.
  if (!retweeted.empty() && !tweet.text.starts_with("RT @")) {
    LoosePost original{.id = std::string(retweeted),
                       .user = std::string(row.reference("retweeted_user_id")),
                       .text = tweet.text,
                       .likes = tweet.likes,
                       .is_included = true,
                       .place = row.place()};
    classify(original, "", hashtags.root(), mentions.root());
    batch.posts.push_back(std::move(original));
  }
  classify(tweet, retweeted, hashtags.root(), mentions.root());
  batch.add_profile(std::move(author));
  batch.posts.push_back(std::move(tweet));
}

}  // namespace

void read_x(const std::vector<File>& files, Builder& builder) {
  RecordReader reader(builder, read_record);
  // The posts point to the files of these.
  std::deque<TableReader> tables;
  for (const File& file : files) {
    if (io::inner_extension(file) != ".csv" && io::inner_extension(file) != ".tsv") {
      if (RecordReader::is_json(file)) reader.read(file);
      continue;
    }
    TableReader& table = tables.emplace_back(file, table_options(builder));
    table.bind(kCsv, builder.columns(), builder.report());
    Batch batch;
    table.for_each([&](const TableRow& row) {
      read_row(row, batch);
      reader.add(batch);
    });
  }
  reader.write();
}

}  // namespace hearsay::sources
