#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "corpus/labels.h"
#include "corpus/pair_sorter.h"
#include "corpus/pending_rows.h"
#include "corpus/schema.h"
#include "io/h5.h"

namespace hearsay::corpus {

/// Streams a corpus to disk, and keeps only story ids and labels in memory. The file appears only at finish(). Threads
/// may refer to users who are added later.
class Writer {
 public:
  explicit Writer(const base::Path& path);

  /// Records which command wrote the file, so that only that command replaces it. `fetch` counts as `import`.
  void set_command(std::string_view command);
  void set_column_map(const std::vector<std::string>& renamings);

  /// Sorts the thread's posts by time.
  void add(Thread thread);
  /// Users take rows in the order in which they are added.
  Row add(const User& user);
  /// Repeated pairs are stored once.
  void follow(Row follower, Row followee);
  /// Commits the file. Each label becomes its class's commonest spelling, and marks such as NA become no label.
  Counts finish();
  LabelColumn& labels() { return labels_; }

 private:
  void flush_threads();
  void write_follows();
  void refer_to(Row user);

  io::H5File file_;
  Counts counts_;
  Row highest_user_ = kNoRow;
  std::unordered_set<std::string> story_ids_;
  PendingRows<Story> stories_;
  LabelColumn labels_;
  std::vector<std::string> tags_;
  std::vector<int64_t> tag_counts_;
  std::vector<int64_t> post_counts_;
  std::vector<int64_t> mention_counts_;
  PendingRows<Post> posts_;
  std::vector<Row> story_of_post_;
  std::vector<Row> mentioning_;
  std::vector<Row> mentioned_;
  PendingRows<User> users_;
  PairSorter follows_;
};

/// Whether `command` wrote this file. Corpora from 0.2.0 do not record that, so they match every command.
bool is_corpus_from(const base::Path& path, std::string_view command);

/// One line that says what a corpus holds.
std::string describe(const base::Path& path, const Counts& counts);

}  // namespace hearsay::corpus
