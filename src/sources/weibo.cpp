#include <algorithm>
#include <map>

#include "base/text.h"
#include "sources/formats.h"
#include "sources/social.h"

namespace hearsay::sources {
namespace {

struct Entry {
  const File* file = nullptr;
  std::string label;
};

void read_labels(const File& file, std::map<std::string, Entry>& entries, ReadReport& report) {
  io::for_each_line(file, [&](std::string_view line, const Place& place) {
    // In Weibo.txt the line continues with the id of every post, so only its start is read.
    std::string start(line.substr(0, 256));
    std::ranges::replace_if(start, [](char c) { return c == ',' || c == ';' || c == '"'; }, ' ');
    auto fields = base::words(start);
    fields.resize(2);
    if (base::lower(fields[1]) == "label") return;
    // Weibo.txt writes the two fields as eid:ID and label:LABEL.
    for (std::string_view& field : fields) field.remove_prefix(field.find(':') + 1);
    if (fields[1] != "0" && fields[1] != "1") {
      place.refuse("expected a story's id and then its label, 0 or 1, not {}", in_quotes(line));
    }
    const auto found = entries.find(std::string(fields[0]));
    if (found == entries.end()) return report.skip("labels that have no file", place.text());
    const std::string_view label = fields[1] == "1" ? "rumor" : "non-rumor";
    std::string& known = found->second.label;
    if (!known.empty() && known != label) place.refuse("story {} has two labels", in_quotes(fields[0]));
    known = label;
  });
}

void read_posts(const File& file, Cascade& cascade) {
  const JsonDocument document(file);
  const std::vector<JsonValue> posts = document.objects();
  if (posts.empty()) return cascade.report.skip("files with no posts", file.path());
  if (posts[0]["text"].is_null() && posts[0]["mid"].is_null()) {
    Place{&file, 1}.refuse("is not a Weibo story: its first post has no mid and no text");
  }
  cascade.story.id = file.stem();
  cascade.posts.reserve(posts.size());
  cascade.people.reserve(posts.size());
  for (const JsonValue object : posts) {
    const auto [mid, parent, text, time, likes, uid, handle, name, description, created, verified, geo, followers,
                friends, favourites, statuses] =
        object.pick("mid", "parent", "text", "t", "attitudes_count", "uid", "screen_name", "username",
                    "user_description", "user_created_at", "verified", "user_geo_enabled", "followers_count",
                    "friends_count", "favourites_count", "statuses_count");
    corpus::Post post{.id = mid.text(),
                      .user = cascade.profile({.id = uid.text(),
                                               .handle = handle.text(),
                                               .name = name.text(),
                                               .description = description.text(),
                                               .created = read_time(created, cascade.report, file),
                                               .verified = verified.flag(),
                                               .geo_enabled = geo.flag(),
                                               .followers = followers.count(),
                                               .friends = friends.count(),
                                               .favourites = favourites.count(),
                                               .statuses = statuses.count()}),
                      .kind = Kind::kRepost,
                      .time = read_time(time, cascade.report, file),
                      .likes = likes.count()};
    if (cascade.posts.empty()) {
      cascade.story.text = post.text = text.string();
      cascade.add_source(std::move(post));
    } else {
      post.text = weibo_comment(text.string(), cascade.report, file);
      cascade.add(std::move(post), parent.text(), file.path());
    }
  }
  cascade.link(file.path());
}

}  // namespace

void read_weibo(const std::vector<File>& files, Builder& builder) {
  std::map<std::string, Entry> entries;
  const auto in_its_folder = [](const File& file) { return file.name(1) == "Weibo"; };
  const bool has_folder = std::ranges::any_of(files, in_its_folder);
  for (const File& file : files) {
    if (file.extension() == ".json" && in_its_folder(file) == has_folder)
      claim(entries[std::string(file.stem())].file, file);
  }
  for (const std::string_view name : {"weibo.txt", "weibo_id_label.txt"}) {
    if (const File* labels = only_file(files, name)) read_labels(*labels, entries, builder.report());
  }
  builder.read_each(entries, "stories", [&](const std::string&, const Entry& entry, Cascade& cascade) {
    cascade.story.label = entry.label;
    builder.tolerate(cascade.report, [&] { read_posts(*entry.file, cascade); });
  });
}

}  // namespace hearsay::sources
