#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "base/h5.h"
#include "corpus/pair_sorter.h"
#include "corpus/schema.h"

namespace hearsay::corpus {

/// Streams a corpus to disk. It holds only story ids, and the file appears only at finish().
/// Threads may refer to users who are added later.
class Writer {
 public:
  explicit Writer(const base::Path& path);

  /// Puts the posts in order of time.
  void add(Thread thread);
  /// Users take rows in the order in which they are added.
  Row add(User user);
  /// Repeated pairs are stored once.
  void follow(Row follower, Row followee);
  Counts finish();

 private:
  void flush_threads();
  void flush_users();
  void write_follows();
  void refer_to(Row user);

  base::H5File file_;
  Counts counts_;
  Row highest_user_ = kNoRow;
  std::unordered_set<std::string> story_ids_;
  std::vector<Story> stories_;
  std::vector<int64_t> thread_sizes_;
  std::vector<int64_t> thread_mentions_;
  std::vector<Post> posts_;
  size_t pending_text_ = 0;
  std::vector<User> users_;
  PairSorter follows_;
};

/// One line that says what a corpus holds.
std::string describe(const base::Path& path, const Counts& counts);

}  // namespace hearsay::corpus
