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

/// One story as a worker thread reads it. Users are numbered within the cascade until the Builder takes it.
struct Cascade {
  struct Person {
    corpus::User user;
    bool has_profile = false;
  };

  /// If it is left without an id, only the people and follows are added.
  corpus::Story story;
  std::vector<corpus::Post> posts;
  std::vector<Person> people;
  std::vector<std::pair<Row, Row>> follows;
  ReadReport report;

  /// These give kNoRow for an empty id.
  Row user(std::string_view id);
  Row profile(corpus::User user);

  /// Adds the post that started the story, as a share, and takes the story's author and time from it.
  void add_source(corpus::Post post);
  /// Leaves out a post whose id was added before. The parent may be added later.
  void add(corpus::Post post, std::string_view parent, std::string_view where);
  /// Resolves parents, once all posts are added.
  void link(std::string_view where);

 private:
  /// False if no post has that id yet.
  bool attach(corpus::Post& post, std::string_view parent) const;

  base::Interner post_ids_;
  /// By the number of the post's id.
  std::vector<Row> post_of_id_;
  std::vector<std::pair<Row, std::string>> late_parents_;
  Row source_ = kNoRow;
};

}  // namespace hearsay::sources
