#include "corpus/writer.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.h"

namespace hearsay::corpus {
namespace {

constexpr size_t kBlockRows = 1 << 15;
constexpr size_t kBlockText = 1 << 24;

template <class Item>
void append_table(base::H5File& file, const std::string& table, const std::vector<Item>& items) {
  for_each_column(items.data(), [&]<class T>(const char* name, T Item::* member) {
    constexpr bool kIsText = std::is_same_v<T, std::string>;
    std::vector<std::conditional_t<kIsText, std::string_view, T>> values;
    values.reserve(items.size());
    for (const Item& item : items) values.emplace_back(item.*member);
    if constexpr (kIsText) {
      file.append_texts(table + "/" + name, values);
    } else {
      file.append(table + "/" + name, values, 0, Item{}.*member);
    }
  });
}

/// Takes one value at a time, and writes blocks.
template <class T>
class Column {
 public:
  Column(base::H5File& file, std::string name) : file_(file), name_(std::move(name)) {}

  void add(T value) {
    values_.push_back(value);
    if (values_.size() == 8 * kBlockRows) flush();
  }
  void flush() {
    file_.append(name_, values_);
    values_.clear();
  }

 private:
  base::H5File& file_;
  std::string name_;
  std::vector<T> values_;
};

/// A list of users for each user, given in order of their owner.
class GroupedColumn {
 public:
  GroupedColumn(base::H5File& file, const std::string& group, const std::string& name)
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

Writer::Writer(const base::Path& path) : file_(base::H5File::create(path)) {
  file_.set_attribute("format_version", kFormatVersion);
}

void Writer::refer_to(Row user) { highest_user_ = std::max(highest_user_, user); }

void Writer::add(Thread thread) {
  auto& [story, posts] = thread;
  if (story.id.empty()) throw InputError("story number {} has no id", counts_.stories + 1);
  if (!story_ids_.insert(story.id).second) throw InputError("two stories have the id \"{}\"", story.id);

  std::vector<Row> order(posts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Row i) { return std::pair(posts[i].time == kNoTime, posts[i].time); });
  std::vector<Row> row_of(posts.size());
  for (const Row i : order) row_of[i] = counts_.posts++;

  int64_t mentions = 0;
  for (const Row i : order) {
    Post& post = posts_.emplace_back(std::move(posts[i]));
    if (post.parent != kNoRow) post.parent = row_of.at(post.parent);
    refer_to(post.user);
    for (const Row user : post.mentions) refer_to(user);
    mentions += std::ssize(post.mentions);
    pending_text_ += post.text.size();
  }
  refer_to(story.author);
  pending_text_ += story.text.size();
  counts_.mentions += mentions;
  ++counts_.stories;
  thread_sizes_.push_back(std::ssize(posts));
  thread_mentions_.push_back(mentions);
  stories_.push_back(std::move(story));
  if (stories_.size() + posts_.size() >= kBlockRows || pending_text_ >= kBlockText) flush_threads();
}

Row Writer::add(User user) {
  if (user.id.empty()) throw InputError("user number {} has no id", counts_.users + 1);
  users_.push_back(std::move(user));
  if (users_.size() >= kBlockRows) flush_users();
  return counts_.users++;
}

void Writer::follow(Row follower, Row followee) {
  refer_to(std::max(follower, followee));
  if (highest_user_ > INT32_MAX) throw InputError("follows are limited to {} users", INT32_MAX);
  follows_.add(static_cast<int32_t>(follower), static_cast<int32_t>(followee));
}

void Writer::flush_threads() {
  append_table(file_, "stories", stories_);
  append_table(file_, "posts", posts_);

  std::vector<std::string_view> tags;
  std::vector<int64_t> tag_counts;
  std::vector<Row> story_of_post;
  for (size_t i = 0; i < stories_.size(); ++i) {
    tags.insert(tags.end(), stories_[i].tags.begin(), stories_[i].tags.end());
    tag_counts.push_back(std::ssize(stories_[i].tags));
    story_of_post.insert(story_of_post.end(), thread_sizes_[i], counts_.stories - std::ssize(stories_) + i);
  }
  file_.append_texts("stories/tags", tags);
  file_.append_offsets("stories/tag_offsets", std::move(tag_counts));
  file_.append("posts/story", story_of_post);
  file_.append_offsets("stories/post_offsets", std::exchange(thread_sizes_, {}));

  std::vector<Row> mentioning;
  std::vector<Row> mentioned;
  Row row = counts_.posts - std::ssize(posts_);
  for (const Post& post : posts_) {
    mentioning.insert(mentioning.end(), post.mentions.size(), row++);
    mentioned.insert(mentioned.end(), post.mentions.begin(), post.mentions.end());
  }
  file_.append("mentions/post", mentioning);
  file_.append("mentions/user", mentioned);
  file_.append_offsets("stories/mention_offsets", std::exchange(thread_mentions_, {}));

  stories_.clear();
  posts_.clear();
  pending_text_ = 0;
}

void Writer::flush_users() {
  append_table(file_, "users", users_);
  users_.clear();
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
  flush_users();
  write_follows();
  file_.commit();
  return counts_;
}

std::string describe(const base::Path& path, const Counts& counts) {
  return fmt::format("{}: {} stories, {} posts, {} users, {} follows, {} mentions\n", path.string(), counts.stories,
                     counts.posts, counts.users, counts.follows, counts.mentions);
}

}  // namespace hearsay::corpus
