#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/time.h"
#include "corpus/schema.h"
#include "io/h5.h"

namespace hearsay::corpus {

enum class Detail {
  kAll,
  /// Only who posted what and when. It skips the texts and the ids of posts.
  kStructure,
};

/// What a cutoff counts from.
enum class Start { kStory, kFirstShare };

/// The followers or the followees of a range of users, in compressed sparse row form.
struct Neighbours {
  std::vector<int64_t> offsets;
  std::vector<int32_t> users;

  std::span<const int32_t> of(int64_t index) const {
    return std::span(users).subspan(offsets[index] - offsets[0], offsets[index + 1] - offsets[index]);
  }
};

/// Who spread a story and when: all that a graph needs, and far quicker to read than a Thread.
struct Cascade {
  struct Post {
    Row user;
    Time time;
    Kind kind;
  };
  Row author;
  /// As Thread::origin().
  Time origin;
  std::span<const Post> posts;
};

/// A read-only view of a corpus file. It reads ranges of rows on demand, and is cheap to copy.
class Corpus {
 public:
  explicit Corpus(const base::Path& path);

  /// A view whose threads hold only what was known `cutoff` after each story appeared, or was first shared.
  Corpus until(std::optional<base::Duration> cutoff, Start start = Start::kStory) const;

  const base::Path& path() const { return file_->path(); }
  /// The counts of the whole file, whatever the cutoff.
  const Counts& counts() const { return counts_; }

  /// The `--map` arguments with which the corpus was imported.
  std::vector<std::string> column_map() const;

  std::vector<Story> stories(Row begin, Row end, Detail detail) const;
  std::vector<Thread> threads(Row begin, Row end, Detail detail) const;
  /// Calls `visit(first row, threads)` for consecutive blocks of bounded size.
  void scan(Row begin, Row end, Detail detail, const std::function<void(Row, std::vector<Thread>&)>& visit) const;
  /// The same for some rows, which are in rising order. `visit` is given the place in `rows` of a block's first thread.
  void scan(std::span<const Row> rows, const std::function<void(size_t, std::vector<Thread>&)>& visit) const;
  /// Calls `visit` for each of these stories in turn.
  void scan_cascades(Row begin, Row end, const std::function<void(const Cascade&)>& visit) const;
  /// Thread::origin() of every story.
  std::vector<Time> origins() const;

  std::vector<User> users(Row begin, Row end) const;
  /// The ids of these users, in the order of `rows`.
  std::vector<std::string> user_ids(std::span<const Row> rows) const;
  Neighbours followees(Row begin, Row end) const;
  Neighbours followers(Row begin, Row end) const;

 private:
  /// Divides the stories into blocks of bounded size, and calls `visit(first, end)` for each.
  void for_each_block(Row begin, Row end, const std::function<void(Row, Row)>& visit) const;
  Neighbours neighbours(const std::string& group, const std::string& column, Row begin, Row end) const;
  void require_row(const char* column, Row row, Row begin, Row end) const;

  std::shared_ptr<const io::H5File> file_;
  Counts counts_;
  std::optional<base::Duration> cutoff_;
  Start start_ = Start::kStory;
};

}  // namespace hearsay::corpus
