#include "corpus/writer.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "base/format.h"

namespace hearsay::corpus {
namespace {

constexpr size_t kBlockValues = 1 << 18;

/// Buffers single values, and appends them to a column in blocks.
template <class T>
class Column {
 public:
  Column(io::H5File& file, std::string name) : file_(file), name_(std::move(name)) {}

  void add(T value) {
    values_.push_back(value);
    if (values_.size() == kBlockValues) flush();
  }
  void flush() {
    file_.append(name_, values_);
    values_.clear();
  }

 private:
  io::H5File& file_;
  std::string name_;
  std::vector<T> values_;
};

/// Writes a list of users for each user, in compressed sparse row form. Calls must be sorted by `owner`.
class GroupedColumn {
 public:
  GroupedColumn(io::H5File& file, const std::string& group, const std::string& name)
      : offsets_(file, group + "/offsets"), members_(file, group + "/" + name) {}

  void add(Row owner, int32_t member) {
    begin_lists_through(owner);
    members_.add(member);
    ++count_;
  }
  void finish(Row owners) {
    begin_lists_through(owners);
    offsets_.flush();
    members_.flush();
  }

 private:
  void begin_lists_through(Row owner) {
    for (; begun_ <= owner; ++begun_) offsets_.add(count_);
  }

  Column<int64_t> offsets_;
  Column<int32_t> members_;
  Row begun_ = 0;
  int64_t count_ = 0;
};

}  // namespace

Writer::Writer(const base::Path& path) : file_(io::H5File::create(path)) {
  file_.set_attribute("format_version", kFormatVersion);
}

void Writer::set_command(std::string_view command) { file_.append_texts("command", {&command, 1}); }

void Writer::set_column_map(const std::vector<std::string>& renamings) {
  if (!renamings.empty()) file_.append_texts("column_map", std::vector<std::string_view>(std::from_range, renamings));
}

void Writer::refer_to(Row user) { highest_user_ = std::max(highest_user_, user); }

void Writer::add(Thread thread) {
  auto& [story, posts] = thread;
  if (story.id.empty()) throw InputError("story number {} has no id", counts_.stories + 1);
  if (!story_ids_.insert(story.id).second) throw InputError("two stories have the id \"{}\"", story.id);

  std::vector<Row> order(posts.size());
  std::ranges::iota(order, 0);
  const auto key = [&](Row i) { return std::pair(posts[i].time == kNoTime, posts[i].time); };
  if (!std::ranges::is_sorted(order, {}, key)) std::ranges::stable_sort(order, {}, key);
  std::vector<Row> row_of(posts.size());
  for (const Row i : order) row_of[i] = counts_.posts++;

  const int64_t earlier_mentions = counts_.mentions;
  for (const Row i : order) {
    Post& post = posts[i];
    if (post.parent != kNoRow) post.parent = row_of.at(post.parent);
    refer_to(post.user);
    posts_.add(post);
    for (const Row user : post.mentions) {
      refer_to(user);
      mentioning_.push_back(row_of[i]);
      mentioned_.push_back(user);
      ++counts_.mentions;
    }
  }
  refer_to(story.author);
  stories_.add(story);
  labels_.add(story.label);
  story_of_post_.insert(story_of_post_.end(), posts.size(), counts_.stories++);
  tags_.append_range(story.tags);
  tag_counts_.push_back(std::ssize(story.tags));
  post_counts_.push_back(std::ssize(posts));
  mention_counts_.push_back(counts_.mentions - earlier_mentions);
  if (stories_.is_full() || posts_.is_full()) flush_threads();
}

Row Writer::add(const User& user) {
  if (user.id.empty()) throw InputError("user number {} has no id", counts_.users + 1);
  users_.add(user);
  if (users_.is_full()) users_.flush(file_, "users");
  return counts_.users++;
}

void Writer::follow(Row follower, Row followee) {
  refer_to(std::max(follower, followee));
  if (highest_user_ > INT32_MAX) throw InputError("follows are limited to {} users", INT32_MAX);
  follows_.add(static_cast<int32_t>(follower), static_cast<int32_t>(followee));
}

void Writer::flush_threads() {
  stories_.flush(file_, "stories", "label");
  file_.append_texts("stories/tags", std::vector<std::string_view>(std::from_range, tags_));
  tags_.clear();
  file_.append_offsets("stories/tag_offsets", std::exchange(tag_counts_, {}));
  file_.append_offsets("stories/post_offsets", std::exchange(post_counts_, {}));
  file_.append_offsets("stories/mention_offsets", std::exchange(mention_counts_, {}));
  posts_.flush(file_, "posts");
  file_.append("posts/story", std::exchange(story_of_post_, {}));
  file_.append("mentions/post", std::exchange(mentioning_, {}));
  file_.append("mentions/user", std::exchange(mentioned_, {}));
}

void Writer::write_follows() {
  Column<int32_t> follower_column(file_, "follows/follower");
  GroupedColumn followees(file_, "follows", "followee");
  PairSorter reversed;
  follows_.drain([&](int32_t follower, int32_t followee) {
    follower_column.add(follower);
    followees.add(follower, followee);
    reversed.add(followee, follower);
    ++counts_.follows;
  });
  follower_column.flush();
  followees.finish(counts_.users);

  GroupedColumn followers(file_, "follows/by_followee", "follower");
  reversed.drain([&](int32_t followee, int32_t follower) { followers.add(followee, follower); });
  followers.finish(counts_.users);
}

Counts Writer::finish() {
  if (highest_user_ >= counts_.users) throw Error("user row {} was referred to but never added", highest_user_);
  flush_threads();
  file_.append_texts("stories/label", labels_.resolve().labels);
  users_.flush(file_, "users");
  write_follows();
  file_.commit();
  return counts_;
}

bool is_corpus_from(const base::Path& path, std::string_view command) {
  try {
    const auto file = io::H5File::open(path);
    if (!file.has_attribute("format_version") || !file.has("stories/post_offsets")) return false;
    return !file.has("command") || file.read_texts("command").at(0) == command;
  } catch (const InputError&) {
    return false;
  }
}

std::string describe(const base::Path& path, const Counts& counts) {
  return base::format("{}: {} stories, {} posts, {} users, {} follows, {} mentions\n", path.string(), counts.stories,
                      counts.posts, counts.users, counts.follows, counts.mentions);
}

}  // namespace hearsay::corpus
