#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "sources/builder.h"

namespace hearsay::sources {

/// A post as a row or a record gives it. `parent` is a post's id.
struct PostFields {
  std::string_view id;
  std::string_view parent;
  std::string_view text;
  Row user = kNoRow;
  Kind kind = Kind::kReply;
  corpus::Time time = corpus::kNoTime;
  int64_t likes = corpus::kUnknown;
};

/// Holds posts compactly until they can be grouped by story, since they come in any order.
class PostBuffer {
 public:
  /// Finishes a post and its parent's id, given its index. Its user and mentions must then be rows of the corpus.
  using Complete = std::function<void(int64_t, corpus::Post&, std::string_view&)>;

  explicit PostBuffer(Builder& builder) : builder_(builder) {}

  int64_t size() const { return std::ssize(rows_); }
  /// Replaces the post at `index`, or adds one if that is size().
  void set(int64_t index, const PostFields& post, Row story = kNoRow);
  /// A story of kNoRow drops the post. A source is the post that started its story, and gives it its text.
  void set_story(int64_t index, Row story, bool is_source);

  /// Gives the builder each story with its posts.
  void write(std::vector<corpus::Story>& stories, const Complete& complete);

 private:
  struct Stored {
    Row story = kNoRow;
    Row user = kNoRow;
    corpus::Time time = 0;
    int64_t likes = 0;
    /// Where its id, parent and text lie in `strings_`, one after another.
    size_t start = 0;
    uint32_t id_size = 0;
    uint32_t parent_size = 0;
    uint32_t text_size = 0;
    Kind kind = Kind::kReply;
    bool is_source = false;
  };

  Builder& builder_;
  std::deque<Stored> rows_;
  std::string strings_;
};

}  // namespace hearsay::sources
