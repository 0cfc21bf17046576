#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "sources/formats.h"
#include "sources/platforms/records.h"

namespace hearsay::sources {
namespace {

struct ThreadFolder {
  const File* source = nullptr;
  const File* structure = nullptr;
  std::vector<const File*> replies;
  std::string label;
  Part split = Part::kNone;
};

/// By the source's id.
using Threads = std::map<std::string, ThreadFolder, std::less<>>;
using Parents = std::map<std::string, std::string, std::less<>>;

Threads find_threads(const std::vector<File>& files, ReadReport& report) {
  std::map<std::string_view, ThreadFolder> folders;
  for (const File& file : files) {
    if (file.extension() != ".json") continue;
    if (file.name(1) == "source-tweet") claim(folders[file.folder(2)].source, file);
    if (file.name(1) == "replies") folders[file.folder(2)].replies.push_back(&file);
    if (file.name() == "structure.json") folders[file.folder()].structure = &file;
  }
  Threads threads;
  for (const auto& [folder, thread] : folders) {
    if (thread.source == nullptr) {
      report.skip("threads with no source", folder);
    } else if (!threads.emplace(thread.source->stem(), thread).second) {
      report.skip("repeated threads", folder);
    }
  }
  return threads;
}

void read_key(const File& file, Part split, Threads& threads, ReadReport& report) {
  const JsonDocument document(file);
  const auto [stances, verdicts] = document.object().pick("subtaskaenglish", "subtaskbenglish");
  const Place place{&file, 1};
  if (!verdicts.is_object()) place.refuse("has no object \"subtaskbenglish\", which gives the labels");
  for (const auto& [id, verdict] : verdicts.fields()) {
    const auto found = threads.find(id);
    if (found == threads.end()) {
      report.skip("labels of unknown stories", base::format("{} in {}", id, file.path()));
      continue;
    }
    ThreadFolder& thread = found->second;
    if (thread.split != Part::kNone && (thread.split != split || thread.label != verdict.text())) {
      place.refuse("story {} has another label or split in an earlier key", in_quotes(id));
    }
    thread.label = verdict.text();
    thread.split = split;
  }
  report.skip("stance labels of subtask A", file.path(), std::ssize(stances.fields()));
}

void read_structure(JsonValue node, std::string_view id, Parents& parents) {
  for (const auto& [child, below] : node.fields()) {
    if (!id.empty()) parents.emplace(child, id);
    read_structure(below, child, parents);
  }
}

/// Reads a tweet, or a Reddit submission or comment. The keys and structure.json know a post by its file's name.
Tweet read_post(const File& file, Cascade& cascade) {
  const Place place{&file, 1};
  const JsonDocument document(file);
  const JsonValue root = document.root().items().empty() ? document.object() : document.root().items()[0];
  const bool is_source = file.name(1) == "source-tweet";
  Tweet read{.post = {.kind = Kind::kReply}};
  if (!root["data"].is_object()) {
    read = read_tweet(root, Kind::kReply, cascade, place);
    if (is_source && read.post.user != kNoRow) cascade.story.publisher = cascade.people[read.post.user].user.handle;
    // Only Twitter's threads lie in a folder for each event.
    if (is_source) cascade.story.event = File(std::filesystem::absolute(file.path()).lexically_normal()).name(3);
  } else if (!is_source && root["data"]["body"].is_null()) {
    cascade.report.note("replies whose file has no text, as empty replies", file.path());
  } else {
    Batch batch;
    read_reddit_record(root, place, batch);
    if (batch.posts.empty()) place.refuse("holds no submission or comment");
    LoosePost& post = batch.posts[0];
    read.post = {.user = cascade.user(post.user),
                 .kind = Kind::kReply,
                 .time = post.time,
                 .text = post.text,
                 .likes = post.likes};
    read.parent = without_reddit_prefix(post.parent);
    if (post.story) cascade.story.publisher = post.story->publisher;
    cascade.report.merge(batch.report);
  }
  read.post.id = file.stem();
  return read;
}

}  // namespace

void read_rumoureval(const std::vector<File>& files, Builder& builder) {
  Threads threads = find_threads(files, builder.report());
  for (const File& file : files) {
    const std::string name = base::lower(file.name());
    const Part split = name == "train-key.json"        ? Part::kTrain
                       : name == "dev-key.json"        ? Part::kValidation
                       : name == "final-eval-key.json" ? Part::kTest
                                                       : Part::kNone;
    if (split != Part::kNone) read_key(file, split, threads, builder.report());
  }
  builder.read_each(threads, "threads", [&](const std::string& id, const ThreadFolder& thread, Cascade& cascade) {
    const auto read = [&](const std::function<void()>& step) { return builder.tolerate(cascade.report, step); };
    if (!read([&] { cascade.add_source(read_post(*thread.source, cascade).post); })) return;
    cascade.story.id = id;
    cascade.story.text = cascade.posts[0].text;
    cascade.story.label = thread.label;
    cascade.story.split = thread.split;
    Parents parents;
    if (thread.structure != nullptr)
      read([&] { read_structure(JsonDocument(*thread.structure).object(), "", parents); });
    for (const File* file : thread.replies) {
      read([&] {
        auto [post, parent] = read_post(*file, cascade);
        const auto listed = parents.find(post.id);
        cascade.add(std::move(post), listed == parents.end() ? parent : listed->second, file->path());
      });
    }
    cascade.link(thread.source->folder(2));
  });
}

}  // namespace hearsay::sources
