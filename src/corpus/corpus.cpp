#include "corpus/corpus.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"

namespace hearsay::corpus {
namespace {

template <class Item>
std::vector<Item> read_table(const io::H5File& file, const std::string& table, Row begin, Row end, Detail detail) {
  std::vector<Item> items;
  for_each_column<Item>([&]<class T>(const char* name, T Item::* member) {
    const std::string column = table + "/" + name;
    if (detail == Detail::kStructure && (column.ends_with("/text") || column == "posts/id")) return;
    std::vector<T> values;
    if constexpr (std::is_same_v<T, std::string>) {
      values = file.read_texts(column, begin, end);
    } else {
      values = file.read<T>(column, begin, end);
    }
    items.resize(end - begin);
    for (size_t i = 0; i < items.size(); ++i) items[i].*member = std::move(values[i]);
  });
  return items;
}

/// How many posts were known at the cutoff. Posts are sorted by time, so those form a prefix.
template <class Item>
size_t count_known(std::span<const Item> posts, Time story_origin, base::Duration cutoff, Start start) {
  const auto share = std::ranges::find(posts, Kind::kShare, &Item::kind);
  const bool from_share = start == Start::kFirstShare && share != posts.end() && share->time != kNoTime;
  const Time origin = from_share ? share->time : story_origin;
  const auto late = [&](const Item& post) { return post.time == kNoTime || post.time > origin + cutoff.count(); };
  return std::ranges::find_if(posts, late) - posts.begin();
}

void apply_cutoff(Thread& thread, base::Duration cutoff, Start start) {
  auto& posts = thread.posts;
  posts.resize(count_known<Post>(posts, thread.origin(), cutoff, start));
  for (Post& post : posts) {
    // Likes were counted when the post was crawled, so they would leak what happened after the cutoff.
    post.likes = int64_t{kUnknown};
    if (post.parent >= std::ssize(posts)) post.parent = kNoRow;
  }
}

}  // namespace

Corpus::Corpus(const base::Path& path) : file_(std::make_shared<io::H5File>(io::H5File::open(path))) {
  file_->format_version("corpus; make one with `hearsay import`", kFormatVersion);
  counts_ = {.stories = file_->rows("stories/time"),
             .posts = file_->rows("posts/time"),
             .users = file_->rows("users/created"),
             .follows = file_->rows("follows/follower"),
             .mentions = file_->rows("mentions/post")};
}

Corpus Corpus::until(std::optional<base::Duration> cutoff, Start start) const {
  Corpus view = *this;
  view.cutoff_ = cutoff;
  view.start_ = start;
  return view;
}

void Corpus::require_row(const char* column, Row row, Row begin, Row end) const {
  if (row < begin || row >= end) throw InputError("{}: is damaged: {} holds {}", path().string(), column, row);
}

std::vector<Story> Corpus::stories(Row begin, Row end, Detail detail) const {
  auto stories = read_table<Story>(*file_, "stories", begin, end, detail);
  const auto offsets = file_->read_offsets("stories/tag_offsets", begin, end);
  const auto tags = file_->read_texts("stories/tags", offsets.front(), offsets.back());
  for (size_t i = 0; i < stories.size(); ++i) {
    stories[i].tags.assign(tags.begin() + (offsets[i] - offsets[0]), tags.begin() + (offsets[i + 1] - offsets[0]));
    require_row("stories/author", stories[i].author, kNoRow, counts_.users);
    require_row("stories/split", static_cast<Row>(stories[i].split), 0, kPartNames.size());
  }
  return stories;
}

std::vector<Thread> Corpus::threads(Row begin, Row end, Detail detail) const {
  auto heads = stories(begin, end, detail);
  const auto offsets = file_->read_offsets("stories/post_offsets", begin, end);
  auto posts = read_table<Post>(*file_, "posts", offsets.front(), offsets.back(), detail);

  const auto mention_offsets = file_->read_offsets("stories/mention_offsets", begin, end);
  const auto mentioning = file_->read<Row>("mentions/post", mention_offsets.front(), mention_offsets.back());
  const auto mentioned = file_->read<Row>("mentions/user", mention_offsets.front(), mention_offsets.back());
  for (size_t i = 0; i < mentioning.size(); ++i) {
    require_row("mentions/post", mentioning[i], offsets.front(), offsets.back());
    require_row("mentions/user", mentioned[i], 0, counts_.users);
    posts[mentioning[i] - offsets[0]].mentions.push_back(mentioned[i]);
  }

  std::vector<Thread> threads(heads.size());
  for (size_t i = 0; i < threads.size(); ++i) {
    threads[i].story = std::move(heads[i]);
    threads[i].posts.assign(std::move_iterator(posts.begin() + (offsets[i] - offsets[0])),
                            std::move_iterator(posts.begin() + (offsets[i + 1] - offsets[0])));
    for (Post& post : threads[i].posts) {
      require_row("posts/user", post.user, kNoRow, counts_.users);
      require_row("posts/kind", static_cast<Row>(post.kind), 0, kKindNames.size());
      if (post.parent == kNoRow) continue;
      require_row("posts/parent", post.parent, offsets[i], offsets[i + 1]);
      post.parent -= offsets[i];
    }
    if (cutoff_) apply_cutoff(threads[i], *cutoff_, start_);
  }
  return threads;
}

void Corpus::for_each_block(Row begin, Row end, const std::function<void(Row, Row)>& visit) const {
  constexpr Row kBlockStories = 1024;
  constexpr Row kBlockPosts = 1 << 16;
  const auto offsets = file_->read_offsets("stories/post_offsets", begin, end);
  for (Row first = begin, last = begin; first < end; first = last) {
    do {
      ++last;
    } while (last < end && last - first < kBlockStories &&
             offsets[last - begin] - offsets[first - begin] < kBlockPosts);
    visit(first, last);
  }
}

void Corpus::scan(Row begin, Row end, Detail detail,
                  const std::function<void(Row, std::vector<Thread>&)>& visit) const {
  for_each_block(begin, end, [&](Row first, Row last) {
    auto block = threads(first, last, detail);
    visit(first, block);
  });
}

void Corpus::scan_cascades(Row begin, Row end, const std::function<void(const Cascade&)>& visit) const {
  const auto authors = file_->read<Row>("stories/author", begin, end);
  const auto story_times = file_->read<Time>("stories/time", begin, end);
  const auto offsets = file_->read_offsets("stories/post_offsets", begin, end);
  std::vector<Cascade::Post> posts;
  for_each_block(begin, end, [&](Row first, Row last) {
    const Row from = offsets[first - begin];
    const Row to = offsets[last - begin];
    const auto users = file_->read<Row>("posts/user", from, to);
    const auto times = file_->read<Time>("posts/time", from, to);
    const auto kinds = file_->read<Kind>("posts/kind", from, to);
    posts.resize(to - from);
    for (size_t i = 0; i < posts.size(); ++i) {
      require_row("posts/user", users[i], kNoRow, counts_.users);
      require_row("posts/kind", static_cast<Row>(kinds[i]), 0, kKindNames.size());
      posts[i] = {users[i], times[i], kinds[i]};
    }
    for (Row i = first - begin; i < last - begin; ++i) {
      require_row("stories/author", authors[i], kNoRow, counts_.users);
      Cascade cascade{authors[i], story_times[i],
                      std::span(posts).subspan(offsets[i] - from, offsets[i + 1] - offsets[i])};
      if (cascade.origin == kNoTime && !cascade.posts.empty()) cascade.origin = cascade.posts[0].time;
      if (cutoff_) cascade.posts = cascade.posts.first(count_known(cascade.posts, cascade.origin, *cutoff_, start_));
      visit(cascade);
    }
  });
}

std::vector<std::string> Corpus::column_map() const {
  return file_->has("column_map") ? file_->read_texts("column_map") : std::vector<std::string>();
}

void Corpus::scan(std::span<const Row> rows, const std::function<void(size_t, std::vector<Thread>&)>& visit) const {
  // Reading the unwanted stories in a shorter gap costs less than starting another read.
  constexpr Row kGap = 64;
  for (size_t next = 0; next < rows.size();) {
    size_t last = next;
    while (last + 1 < rows.size() && rows[last + 1] - rows[last] <= kGap) ++last;
    scan(rows[next], rows[last] + 1, Detail::kAll, [&](Row first, std::vector<Thread>& block) {
      std::vector<Thread> wanted;
      while (next <= last && rows[next] < first + std::ssize(block))
        wanted.push_back(std::move(block[rows[next++] - first]));
      visit(next - wanted.size(), wanted);
    });
  }
}

std::vector<Time> Corpus::origins() const {
  auto times = file_->read<Time>("stories/time");
  if (!std::ranges::contains(times, kNoTime)) return times;
  times.clear();
  scan_cascades(0, counts_.stories, [&](const Cascade& cascade) { times.push_back(cascade.origin); });
  return times;
}

std::vector<User> Corpus::users(Row begin, Row end) const {
  return read_table<User>(*file_, "users", begin, end, Detail::kAll);
}

std::vector<std::string> Corpus::user_ids(std::span<const Row> rows) const {
  constexpr Row kBlock = 1 << 13;
  std::vector<size_t> order(rows.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](size_t i) { return rows[i]; });
  std::vector<std::string> ids(rows.size());
  for (auto next = order.begin(); next != order.end();) {
    const Row first = rows[*next];
    const auto stop = std::find_if(next, order.end(), [&](size_t i) { return rows[i] >= first + kBlock; });
    const auto block = file_->read_texts("users/id", first, rows[*(stop - 1)] + 1);
    for (; next != stop; ++next) ids[*next] = block[rows[*next] - first];
  }
  return ids;
}

Neighbours Corpus::neighbours(const std::string& group, const std::string& column, Row begin, Row end) const {
  Neighbours lists{.offsets = file_->read_offsets(group + "/offsets", begin, end)};
  lists.users = file_->read<int32_t>(group + "/" + column, lists.offsets.front(), lists.offsets.back());
  for (const Row user : lists.users) require_row("follows", user, 0, counts_.users);
  return lists;
}

Neighbours Corpus::followees(Row begin, Row end) const { return neighbours("follows", "followee", begin, end); }

Neighbours Corpus::followers(Row begin, Row end) const {
  return neighbours("follows/by_followee", "follower", begin, end);
}

}  // namespace hearsay::corpus
