#include "sources/post_buffer.h"

#include <numeric>
#include <ranges>

namespace hearsay::sources {

void PostBuffer::set(int64_t index, const PostFields& post, Row story) {
  Stored& row = index == size() ? rows_.emplace_back() : rows_[index];
  // A popular post comes again with each repost, and then reuses its place.
  const size_t bytes = post.id.size() + post.parent.size() + post.text.size();
  const bool fits = bytes <= size_t{row.id_size} + row.parent_size + row.text_size;
  row = {.story = story,
         .user = post.user,
         .time = post.time,
         .likes = post.likes,
         .start = fits ? row.start : strings_.size(),
         .id_size = static_cast<uint32_t>(post.id.size()),
         .parent_size = static_cast<uint32_t>(post.parent.size()),
         .text_size = static_cast<uint32_t>(post.text.size()),
         .kind = post.kind};
  if (!fits) strings_.resize(row.start + bytes);
  char* next = strings_.data() + row.start;
  for (const std::string_view piece : {post.id, post.parent, post.text}) next += piece.copy(next, piece.size());
}

void PostBuffer::set_story(int64_t index, Row story, bool is_source) {
  rows_[index].story = story;
  rows_[index].is_source = is_source;
}

void PostBuffer::write(std::vector<corpus::Story>& stories, const Complete& complete) {
  // A counting sort by story. The dropped posts, whose story is kNoRow, come first. So does each source.
  std::vector<size_t> ends(stories.size() + 2);
  for (const Stored& row : rows_) ++ends[row.story + 2];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<int64_t> order(rows_.size());
  for (const bool sources : {true, false}) {
    for (const auto [index, row] : std::views::enumerate(rows_)) {
      if (row.is_source == sources) order[ends[row.story + 1]++] = index;
    }
  }

  for (size_t i = 0; i < stories.size(); ++i) {
    Cascade cascade;
    cascade.story = std::move(stories[i]);
    cascade.posts.reserve(ends[i + 1] - ends[i]);
    const std::string where = "story " + cascade.story.id;
    for (const int64_t index : std::span(order).subspan(ends[i], ends[i + 1] - ends[i])) {
      const Stored& row = rows_[index];
      const char* id = strings_.data() + row.start;
      std::string_view parent(id + row.id_size, row.parent_size);
      corpus::Post post{.id = {id, row.id_size},
                        .user = row.user,
                        .kind = row.kind,
                        .time = row.time,
                        .text = {id + row.id_size + row.parent_size, row.text_size},
                        .likes = row.likes};
      complete(index, post, parent);
      if (row.is_source) {
        cascade.story.text = post.text;
        cascade.add_source(std::move(post));
      } else {
        cascade.add(std::move(post), parent, where);
      }
    }
    cascade.link(where);
    if (cascade.story.text.empty()) cascade.report.note("stories with no text", where);
    builder_.report().merge(cascade.report);
    builder_.add({std::move(cascade.story), std::move(cascade.posts)});
  }
}

}  // namespace hearsay::sources
