#pragma once

#include <functional>
#include <ranges>
#include <string>
#include <unordered_map>

#include "corpus/writer.h"
#include "io/damage.h"
#include "sources/cascade.h"
#include "sources/import.h"
#include "sources/tables/columns.h"
#include "sources/tables/label_table.h"

namespace hearsay::sources {

/// Turns what the importers read into a corpus. It numbers the users, applies --events and --labels, and keeps the
/// report.
class Builder {
 public:
  explicit Builder(const ImportOptions& options);

  const ImportOptions& options() const { return options_; }
  ReadReport& report() { return report_; }
  ColumnMap& columns() { return columns_; }
  LabelTable& labels() { return labels_; }
  int threads() const;
  int64_t stories() const { return stories_; }

  /// Fills `count` cascades in parallel, and adds them in order, so the corpus does not depend on the threads.
  void read(int64_t count, const char* unit, const std::function<void(int64_t, Cascade&)>& fill);
  /// Like read(), but calls `fill(key, value, cascade)` for each item of a map.
  template <class Map, class Fill>
  void read_each(Map& items, const char* unit, Fill fill) {
    const std::vector order(std::from_range, items | std::views::transform([](auto& item) { return &item; }));
    read(std::ssize(order), unit,
         [&](int64_t i, Cascade& cascade) { fill(order[i]->first, order[i]->second, cascade); });
  }
  /// Reports damaged `things`, such as "rows", under --skip-damaged. Otherwise it throws, and names that option.
  io::OnDamage on_damage(ReadReport& report, const char* things) const;
  /// Runs `step`, which reads a file. Under --skip-damaged, an InputError is reported and the result is false.
  bool tolerate(ReadReport& report, const std::function<void()>& step) const;

  // These take and return rows of the corpus. They are not thread-safe.
  Row user(std::string_view id) { return id.empty() ? kNoRow : user_ids_.insert(id).first; }
  /// If a user has several profiles, the first is kept.
  Row profile(const corpus::User& user);
  const base::Interner& users() const { return user_ids_; }
  void follow(Row follower, Row followee) { writer_.follow(follower, followee); }
  void add(corpus::Thread thread);
  /// Renames a class in the stories that were added.
  void rename_label(const std::string& from, const std::string& to) { writer_.labels().rename(from, to); }

  corpus::Counts finish();

 private:
  void add(Cascade& cascade);
  void note_respelling(const std::string& name);

  const ImportOptions& options_;
  std::unordered_map<std::string, std::string> events_;
  ColumnMap columns_;
  LabelTable labels_;
  corpus::Writer writer_;
  ReadReport report_;
  int64_t stories_ = 0;
  int64_t stories_in_events_ = 0;
  std::unordered_map<std::string, std::string> spellings_;
  base::Interner user_ids_;
  /// Users are written in row order, so a user whose profile may still come delays the profiles of all later rows.
  Row users_written_ = 0;
  std::unordered_map<Row, corpus::User> held_profiles_;
};

/// Gives the story the label, the event and the split that the user wrote after its file's path.
void apply_constants(const File& file, corpus::Story& story);
/// Fills the label, the event and the split that `later` lacks from an earlier version of the story.
void keep_annotations(const corpus::Story& earlier, corpus::Story& later);

}  // namespace hearsay::sources
