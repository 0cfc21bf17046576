#include <algorithm>
#include <atomic>
#include <map>

#include "base/text.h"
#include "sources/formats.h"
#include "sources/social.h"

namespace hearsay::sources {
namespace {

constexpr std::chrono::hours kChina{8};

/// `children` repeats what `parent` says. Of the others, `stance_label` and `state` are a language model's guesses.
void report_unused_fields(JsonValue object, std::initializer_list<std::string_view> used, Cascade& cascade,
                          const File& file) {
  for (const auto& [key, value] : object.fields()) {
    if (std::ranges::contains(used, key)) continue;
    cascade.report.skip(base::format("fields named {}", in_quotes(key)), file.path());
  }
}

corpus::Post read_post(JsonValue object, Cascade& cascade, const Place& place) {
  const auto [text, user, handle, time] = object.pick("content", "user id", "user name", "time");
  if (text.is_null() && !std::ranges::contains(object.fields(), "content", [](auto& field) { return field.first; })) {
    place.refuse("a post has no \"content\"");
  }
  const std::string id = exact_id(user, place);
  return {.user = handle.is_null() ? cascade.user(id) : cascade.profile({.id = id, .handle = handle.text()}),
          .kind = Kind::kReply,
          .time = read_time(time, cascade.report, *place.file, kChina, io::DateStyle::kYearFirst),
          .text = text.text()};
}

void read_story(const File& file, Cascade& cascade) {
  const Place place{&file, 1};
  const JsonDocument document(file);
  const auto [source, comments] = document.object().pick("source", "comment");
  if (!source.is_object() || !comments.is_array()) place.refuse(R"(expected an object "source" and a list "comment")");
  const auto [source_id, label, theme] = source.pick("tweet id", "label", "theme");
  const std::string id(file.stem());
  corpus::Post first = read_post(source, cascade, place);
  first.id = source_id.is_null() ? id : exact_id(source_id, place);
  cascade.story = {.id = id, .text = first.text, .label = label.text()};
  if (!theme.string().empty()) cascade.story.tags.push_back(theme.text());
  apply_constants(file, cascade.story);
  cascade.add_source(std::move(first));

  // Each file numbers its comments from 0.
  const auto post_id = [&](JsonValue number) { return id + "-" + exact_id(number, place); };
  const std::vector<JsonValue> items = comments.items();
  for (const JsonValue comment : items) {
    const auto [number, parent] = comment.pick("comment id", "parent");
    if (number.is_null() || parent.is_null()) place.refuse(R"(a comment has no "comment id" or no "parent")");
    corpus::Post post = read_post(comment, cascade, place);
    post.id = post_id(number);
    cascade.add(std::move(post), parent.number() == -1 ? "" : post_id(parent), file.path());
    report_unused_fields(comment, {"comment id", "parent", "children", "content", "user id", "user name", "time"},
                         cascade, file);
  }
  cascade.link(file.path());
  report_unused_fields(document.root(), {"source", "comment"}, cascade, file);
  report_unused_fields(source, {"tweet id", "label", "theme", "content", "user id", "user name", "time"}, cascade,
                       file);
}

}  // namespace

void read_ragcl(const std::vector<File>& files, Builder& builder) {
  // Training scripts copy source/ into other folders beside it.
  const auto in_its_folder = [](const File& file) { return file.name(1) == "source"; };
  const bool has_folder = std::ranges::any_of(files, in_its_folder);
  std::map<std::string, const File*> stories;
  for (const File& file : files) {
    const bool is_named = file.options().is_alone || !file.options().constants.empty();
    if (file.extension() == ".json" && (in_its_folder(file) == has_folder || is_named)) {
      claim(stories[std::string(file.stem())], file);
    }
  }
  std::atomic<bool> is_binary = true;
  builder.read_each(stories, "stories", [&](const std::string&, const File* file, Cascade& cascade) {
    Cascade story;
    if (!builder.tolerate(cascade.report, [&] { read_story(*file, story); })) return;
    cascade = std::move(story);
    const std::string& label = cascade.story.label;
    if (!label.empty() && label != "0" && label != "1" && !base::is_missing_mark(label)) is_binary = false;
  });
  // Sets with more classes number them in their own ways.
  if (!is_binary) return;
  builder.rename_label("0", "non-rumor");
  builder.rename_label("1", "rumor");
}

}  // namespace hearsay::sources
