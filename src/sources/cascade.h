#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "corpus/schema.h"
#include "sources/ids.h"
#include "sources/report.h"

namespace hearsay::sources {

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
  std::vector<std::pair<corpus::Row, corpus::Row>> follows;
  Report report;

  /// These give kNoRow for an empty id.
  corpus::Row user(std::string_view id);
  corpus::Row profile(corpus::User user);

  /// Adds the post that started the story, as a share, and takes the story's author and time from it.
  void add_source(corpus::Post post);
  /// Leaves out a post whose id was added before. The parent may be added later.
  void add(corpus::Post post, std::string_view parent, std::string_view where);
  /// Resolves parents, once all posts are added.
  void link(std::string_view where);

 private:
  /// False if no post has that id yet.
  bool attach(corpus::Post& post, std::string_view parent) const;

  Ids post_ids_;
  /// By the number of the post's id.
  std::vector<corpus::Row> post_of_id_;
  std::vector<std::pair<corpus::Row, std::string>> late_parents_;
  corpus::Row source_ = corpus::kNoRow;
};

}  // namespace hearsay::sources
