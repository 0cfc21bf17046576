#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "sources/builder.h"
#include "sources/tables/table_reader.h"

namespace hearsay::sources {

/// Holds the rows of a posts table compactly until they can be grouped by story, since they come in any order.
class PostBuffer {
 public:
  explicit PostBuffer(Builder& builder) : builder_(builder) {}

  int64_t size() const { return std::ssize(rows_); }
  /// `parent` is a post's id. A source is the post that started its story.
  void add(const TableRow& row, Row story, Kind kind, std::string_view parent, bool is_source = false);
  /// A story of kNoRow drops the post.
  void set_story(int64_t post, Row story) { rows_[post].story = story; }

  /// Gives the builder each story with its posts. It calls `add_mentions` on each post first.
  void write(std::vector<corpus::Story>& stories, const std::function<void(corpus::Post&)>& add_mentions);

 private:
  struct Stored {
    Row story;
    Row user;
    corpus::Time time;
    int64_t likes;
    /// Where its id, parent and text lie in `strings_`, one after another.
    size_t start;
    uint32_t id_size;
    uint32_t parent_size;
    uint32_t text_size;
    Kind kind;
    bool is_source;
  };

  Builder& builder_;
  std::deque<Stored> rows_;
  std::string strings_;
};

}  // namespace hearsay::sources
