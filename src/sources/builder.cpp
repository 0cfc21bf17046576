#include "sources/builder.h"

#include <condition_variable>
#include <map>
#include <mutex>

#include "base/format.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "sources/tables/table_reader.h"

namespace hearsay::sources {
namespace {

std::unordered_map<std::string, std::string> read_events(const ImportOptions& options) {
  std::unordered_map<std::string, std::string> events;
  if (!options.events) return events;
  File file = *options.events;
  file.set_options(std::make_shared<io::PathOptions>(io::PathOptions{.encoding = options.encoding}));
  io::for_each_line(file, [&](std::string_view line, const Place& place) {
    const auto fields = base::split(line, '\t');
    if (fields.size() < 3) place.refuse("expected a label, an event and a story's id, with tabs between them");
    const std::string_view event = base::is_missing_mark(base::trim(fields[1])) ? "" : base::trim(fields[1]);
    const auto& [id, first] = *events.emplace(base::trim(fields[2]), event).first;
    if (first != event) place.refuse("story {} is in event {} on an earlier line", in_quotes(id), in_quotes(first));
  });
  return events;
}

}  // namespace

Builder::Builder(const ImportOptions& options)
    : options_(options),
      events_(read_events(options)),
      columns_(options.prediction ? ColumnMap(options.map, options.prediction->remembered_map)
                                  : ColumnMap(options.map)),
      writer_(options.output) {
  writer_.set_command("import");
  writer_.set_column_map(options.map);
}

int Builder::threads() const {
  return options_.threads > 0 ? static_cast<int>(options_.threads) : base::available_cores();
}

void Builder::read(int64_t count, const char* unit, const std::function<void(int64_t, Cascade&)>& fill) {
  // Workers may run only this far ahead, which bounds memory while one large story delays the later ones.
  const int64_t window = 16 * threads();
  base::Progress progress("import", unit, count);
  std::mutex mutex;
  std::condition_variable advanced;
  std::map<int64_t, Cascade> ready;
  int64_t added = 0;
  bool failed = false;

  const auto read_and_add = [&](int64_t item) {
    Cascade cascade;
    fill(item, cascade);
    std::unique_lock lock(mutex);
    ready.emplace(item, std::move(cascade));
    // Only one worker writes at a time, because `added` advances only after the extracted cascade is written.
    while (auto next = ready.extract(added)) {
      lock.unlock();
      add(next.mapped());
      next = {};
      lock.lock();
      progress.reach(++added);
      advanced.notify_all();
    }
    advanced.wait(lock, [&] { return failed || item < added + window; });
  };
  base::parallel_for(count, threads(), [&](int64_t item, int) {
    try {
      read_and_add(item);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      failed = true;
      advanced.notify_all();
      throw;
    }
  });
}

io::OnDamage Builder::on_damage(ReadReport& report, const char* things) const {
  return [&report, things, skips = options_.skip_damaged](const InputError& error) {
    if (!skips) throw io::UnskippableError("{}; --skip-damaged leaves such {} out", error.what(), things);
    report.skip(std::string("damaged ") + things, error.what());
  };
}

bool Builder::tolerate(ReadReport& report, const std::function<void()>& step) const {
  return io::attempt(on_damage(report, "files"), step);
}

Row Builder::profile(const corpus::User& user) {
  const Row row = user_ids_.insert(user.id).first;
  if (row == users_written_ && !held_profiles_.contains(row)) {
    users_written_ = writer_.add(user) + 1;
  } else if (row > users_written_) {
    held_profiles_.try_emplace(row, user);
  }
  return row;
}

void Builder::add(Cascade& cascade) {
  report_.merge(cascade.report);
  std::vector<Row> rows;
  rows.reserve(cascade.people.size());
  for (const auto& [person, has_profile] : cascade.people) {
    if (const size_t ahead = rows.size() + 8; ahead < cascade.people.size())
      user_ids_.prefetch(cascade.people[ahead].user.id);
    rows.push_back(has_profile ? profile(person) : user(person.id));
  }
  const auto renumber = [&](Row& row) { row = row == kNoRow ? kNoRow : rows[row]; };
  renumber(cascade.story.author);
  for (corpus::Post& post : cascade.posts) {
    renumber(post.user);
    for (Row& mentioned : post.mentions) renumber(mentioned);
  }
  for (const auto& [follower, followee] : cascade.follows) follow(rows[follower], rows[followee]);
  if (!cascade.story.id.empty()) add({std::move(cascade.story), std::move(cascade.posts)});
}

void Builder::note_respelling(const std::string& name) {
  std::string key = base::lower(name);
  std::erase_if(key, [](char c) { return c == ' ' || c == '.' || c == '_'; });
  const std::string& first = spellings_.try_emplace(key, name).first->second;
  if (first == name) return;
  report_.note("events that are spelled almost like another, as events of their own",
               base::format("{} and {}", in_quotes(name), in_quotes(first)));
}

void Builder::add(corpus::Thread thread) {
  corpus::Story& story = thread.story;
  labels_.apply(story);
  if (const auto found = events_.find(story.id); found != events_.end()) {
    story.event = found->second;
    ++stories_in_events_;
  } else if (options_.events) {
    report_.note("stories that the events file lacks", story.id);
  }
  if (story.label.empty() && !options_.prediction) report_.note("stories with no label", story.id);
  note_respelling(story.event);
  ++stories_;
  writer_.add(std::move(thread));
}

corpus::Counts Builder::finish() {
  labels_.finish(report_);
  if (options_.events && stories_in_events_ == 0) {
    throw InputError("{}: names none of these stories in its third column", options_.events->path());
  }
  for (Row row = users_written_; row < user_ids_.size(); ++row) {
    auto held = held_profiles_.extract(row);
    writer_.add(held ? held.mapped() : corpus::User{.id = std::string(user_ids_[row])});
  }
  for (const auto& [change, count] : writer_.labels().resolve().changes) {
    const auto& [spelling, name] = change;
    if (name.empty()) {
      report_.note("stories whose label means a missing value, as unlabelled", in_quotes(spelling), count);
    } else {
      report_.note("labels that are spelled like a commoner one, as that class",
                   base::format("{} as {}", in_quotes(spelling), in_quotes(name)), count);
    }
  }
  return writer_.finish();
}

void apply_constants(const File& file, corpus::Story& story) {
  for (const auto& [key, value] : file.options().constants) {
    if (key == "label") story.label = value;
    if (key == "event") story.event = value;
    if (key != "split") continue;
    const auto part = part_named(value);
    if (!part)
      throw io::UnskippableError("{}: split {} is not train, validation or test", file.path(), in_quotes(value));
    story.split = *part;
  }
}

void keep_annotations(const corpus::Story& earlier, corpus::Story& later) {
  if (later.label.empty() || (base::is_missing_mark(later.label) && !earlier.label.empty()))
    later.label = earlier.label;
  if (later.event.empty()) later.event = earlier.event;
  if (later.split == Part::kNone) later.split = earlier.split;
}

}  // namespace hearsay::sources
