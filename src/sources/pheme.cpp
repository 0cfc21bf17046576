#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/text.h"
#include "sources/formats.h"
#include "sources/social.h"

namespace hearsay::sources {
namespace {

struct ThreadFolder {
  const File* source = nullptr;
  const File* retweets = nullptr;
  const File* follows = nullptr;
  const File* annotation = nullptr;
  std::vector<const File*> reactions;
  std::string id;
  std::string event;
  /// `rumours`, `non-rumours`, or empty in the layout that has only rumours.
  std::string group;
};

using Threads = std::map<std::string, ThreadFolder>;

/// The names of the folders above a thread give its event and label, even if they lie above the user's path.
void describe_from_path(const std::string& folder, ThreadFolder& thread) {
  const File full(std::filesystem::weakly_canonical(std::filesystem::absolute(folder.empty() ? "." : folder)));
  thread.id = thread.source->stem();
  if (full.name(1) == "rumours" || full.name(1) == "non-rumours") thread.group = full.name(1);
  const std::string_view event = full.name(thread.group.empty() ? 1 : 2);
  thread.event = event.substr(0, event.find("-all-rnr-threads"));
}

Threads find_threads(const std::vector<File>& files, ReadReport& report) {
  Threads threads;
  for (const File& file : files) {
    const auto thread = [&](int up) -> ThreadFolder& { return threads[std::string(file.folder(up))]; };
    const bool json = file.extension() == ".json";
    if (json && (file.name(1) == "source-tweet" || file.name(1) == "source-tweets")) claim(thread(2).source, file);
    if (json && file.name(1) == "reactions") thread(2).reactions.push_back(&file);
    if (json && file.name(1) == "replies") {
      throw InputError("{}: is in RumourEval's layout; import it with the format rumoureval", file.folder(2));
    }
    if (file.name() == "retweets.json") thread(1).retweets = &file;
    if (file.name() == "who-follows-whom.dat") thread(1).follows = &file;
    if (file.name() == "annotation.json") thread(1).annotation = &file;
  }
  std::set<std::string> ids;
  for (auto next = threads.begin(); next != threads.end();) {
    auto& [folder, thread] = *next;
    if (thread.source != nullptr) describe_from_path(folder, thread);
    const bool kept = thread.source != nullptr && ids.insert(thread.id).second;
    if (!kept) report.skip(thread.source == nullptr ? "threads with no source" : "repeated threads", folder);
    next = kept ? std::next(next) : threads.erase(next);
  }
  return threads;
}

bool wants_veracity(Builder& builder, const Threads& threads) {
  const ImportOptions& options = builder.options();
  const std::string choice = builder.labels().is_given() ? "" : base::lower(options.labels);
  if (choice.empty()) return std::ranges::all_of(threads, [](const auto& item) { return item.second.group.empty(); });
  if (choice == "rumour" || choice == "rumor") return false;
  if (choice != "veracity")
    throw InputError("--labels takes rumour or veracity for pheme, or a table, not {}", in_quotes(choice));
  if (!threads.empty() && std::ranges::none_of(threads | std::views::values, &ThreadFolder::annotation)) {
    throw InputError("{}: has no annotation.json, so it gives no veracity labels", options.input.string());
  }
  return true;
}

std::string veracity(const File& file) {
  const JsonDocument document(file);
  const auto [is_rumour, misinformation, is_true] = document.object().pick("is_rumour", "misinformation", "true");
  if (is_rumour.string().starts_with("non")) return "";
  for (const auto& [name, flag] : {std::pair("misinformation", misinformation), {"true", is_true}}) {
    if (flag.count() == corpus::kUnknown && !flag.text().empty())
      Place{&file, 1}.refuse("\"{}\" is {}, not 0 or 1", name, in_quotes(flag.text()));
  }
  // The authors' own script gives these no verdict.
  if (misinformation.count() == corpus::kUnknown || (misinformation.count() == 1 && is_true.count() == 1)) return "";
  return misinformation.count() == 1 ? "false" : is_true.count() == 1 ? "true" : "unverified";
}

void read_source(const ThreadFolder& thread, Cascade& cascade) {
  const JsonDocument document(*thread.source);
  corpus::Post post = read_tweet(document.object(), Kind::kShare, cascade, {thread.source, 1}).post;
  cascade.story = {.id = thread.id, .text = post.text, .event = thread.event};
  if (post.user != kNoRow) cascade.story.publisher = cascade.people[post.user].user.handle;
  cascade.add_source(std::move(post));
}

void add_tweet(JsonValue tweet, Kind kind, Cascade& cascade, const Place& place) {
  auto [post, parent] = read_tweet(tweet, kind, cascade, place);
  cascade.add(std::move(post), parent, place.file->path());
}

/// The file is published as JSON Lines, but its extension is .json, so tools may have saved it as one array.
void read_retweets(const File& file, Cascade& cascade) {
  const io::Mapping mapped = file.map();
  if (mapped.bytes.find('[') < mapped.bytes.find('{')) {
    const JsonDocument document(file);
    for (const JsonValue tweet : document.objects()) add_tweet(tweet, Kind::kRepost, cascade, {&file, 1});
    return;
  }
  io::for_each_line(file, [&](std::string_view line, const Place& place) {
    add_tweet(JsonDocument(line, place).object(), Kind::kRepost, cascade, place);
  });
}

void read_follows(const File& file, Cascade& cascade) {
  io::for_each_line(file, [&](std::string_view line, const Place& place) {
    const auto ids = base::words(line);
    if (ids.size() != 2) place.refuse("expected a follower's id and a followee's id");
    const Row follower = cascade.user(ids[0]);
    cascade.follows.emplace_back(follower, cascade.user(ids[1]));
  });
}

}  // namespace

void read_pheme(const std::vector<File>& files, Builder& builder) {
  const Threads threads = find_threads(files, builder.report());
  const bool by_veracity = wants_veracity(builder, threads);
  builder.read_each(threads, "threads", [&](const std::string& folder, const ThreadFolder& thread, Cascade& cascade) {
    const auto read = [&](const File* file, const std::function<void()>& step) {
      return file != nullptr && builder.tolerate(cascade.report, step);
    };
    if (!read(thread.source, [&] { read_source(thread, cascade); })) return;
    for (const File* file : thread.reactions) {
      read(file, [&] { add_tweet(JsonDocument(*file).object(), Kind::kReply, cascade, {file, 1}); });
    }
    read(thread.retweets, [&] { read_retweets(*thread.retweets, cascade); });
    read(thread.follows, [&] { read_follows(*thread.follows, cascade); });
    cascade.link(folder);

    const bool is_rumour = thread.group != "non-rumours";
    if (!by_veracity) {
      cascade.story.label = is_rumour ? "rumour" : "non-rumour";
    } else if (is_rumour) {
      read(thread.annotation, [&] { cascade.story.label = veracity(*thread.annotation); });
    }
  });
}

}  // namespace hearsay::sources
