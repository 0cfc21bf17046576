#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/interner.h"
#include "corpus/schema.h"
#include "io/file.h"
#include "io/read_report.h"

namespace hearsay::sources {

using corpus::Kind, corpus::kNoRow, corpus::Part, corpus::Row;
using io::File, io::in_quotes, io::Place, io::ReadReport;

// The importers use an interner's indices as rows.
static_assert(base::Interner::kAbsent == kNoRow);

/// Reddit refers to the submission `ab1` as `t3_ab1`, and to the comment `c1` as `t1_c1`.
inline std::string_view without_reddit_prefix(std::string_view id) {
  return id.starts_with("t1_") || id.starts_with("t3_") ? id.substr(3) : id;
}

/// One story as a worker thread reads it. Its user rows index `people`, until the Builder renumbers them.
struct Cascade {
  struct Person {
    corpus::User user;
    bool has_profile = false;
  };

  /// If the story has no id, the Builder adds only the people and the follows.
  corpus::Story story;
  std::vector<corpus::Post> posts;
  std::vector<Person> people;
  std::vector<std::pair<Row, Row>> follows;
  ReadReport report;

  /// These return kNoRow for an empty id.
  Row user(std::string_view id);
  Row profile(corpus::User user);

  /// Adds the post that started the story, as a share, and takes the story's author and time from it.
  void add_source(corpus::Post post);
  /// Skips a post whose id was already added. Its parent may be added later. `where` is for the report.
  void add(corpus::Post post, std::string_view parent, std::string_view where);
  /// Resolves parents, once all posts are added.
  void link(std::string_view where);

 private:
  /// Sets the post's parent. Returns false if no post has that id yet.
  bool attach(corpus::Post& post, std::string_view parent) const;

  base::Interner post_ids_;
  /// Each post's index in `posts`, by its index in `post_ids_`.
  std::vector<Row> post_of_id_;
  std::vector<std::pair<Row, std::string>> late_parents_;
  Row source_ = kNoRow;
};

}  // namespace hearsay::sources
