#include "sources/tables/post_buffer.h"

#include <numeric>

namespace hearsay::sources {

void PostBuffer::add(const TableRow& row, Row story, Kind kind, std::string_view parent, bool is_source) {
  const std::string_view id = row.reference("id");
  const std::string_view text = row.optional_text("text");
  rows_.push_back({.story = story,
                   .user = builder_.user(row.reference("user")),
                   .time = row.time("time"),
                   .likes = row.count("likes"),
                   .start = strings_.size(),
                   .id_size = static_cast<uint32_t>(id.size()),
                   .parent_size = static_cast<uint32_t>(parent.size()),
                   .text_size = static_cast<uint32_t>(text.size()),
                   .kind = kind,
                   .is_source = is_source});
  strings_.append(id).append(parent).append(text);
}

void PostBuffer::write(std::vector<corpus::Story>& stories, const std::function<void(corpus::Post&)>& add_mentions) {
  // A counting sort by story. The dropped posts, whose story is kNoRow, come first.
  std::vector<size_t> ends(stories.size() + 2);
  for (const Stored& row : rows_) ++ends[row.story + 2];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<const Stored*> order(rows_.size());
  for (const Stored& row : rows_) order[ends[row.story + 1]++] = &row;

  for (size_t i = 0; i < stories.size(); ++i) {
    Cascade cascade;
    cascade.story = std::move(stories[i]);
    cascade.posts.reserve(ends[i + 1] - ends[i]);
    const std::string where = "story " + cascade.story.id;
    for (const Stored* row : std::span(order).subspan(ends[i], ends[i + 1] - ends[i])) {
      const char* id = strings_.data() + row->start;
      const std::string_view parent(id + row->id_size, row->parent_size);
      corpus::Post post{.id = {id, row->id_size},
                        .user = row->user,
                        .kind = row->kind,
                        .time = row->time,
                        .text = {id + row->id_size + row->parent_size, row->text_size},
                        .likes = row->likes};
      add_mentions(post);
      if (row->is_source) {
        cascade.add_source(std::move(post));
      } else {
        cascade.add(std::move(post), parent, where);
      }
    }
    cascade.link(where);
    builder_.report().merge(cascade.report);
    // The users are rows of the corpus already.
    builder_.add({std::move(cascade.story), std::move(cascade.posts)});
  }
}

}  // namespace hearsay::sources
