#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "sources/post_buffer.h"
#include "sources/profiles.h"

namespace hearsay::sources {

/// A post of an export, which names other posts and users by their ids.
struct LoosePost {
  std::string id;
  /// The post that it answers or reposts.
  std::string parent;
  /// The first post of its thread, where the export says so.
  std::string root;
  std::string user;
  std::string text;
  Kind kind = Kind::kReply;
  corpus::Time time = corpus::kNoTime;
  int64_t likes = corpus::kUnknown;
  /// Users' ids, or handles that start with @.
  std::vector<std::string> mentions;
  /// Set if the post may start a story. It needs no id, text, author or time.
  std::unique_ptr<corpus::Story> story;
  /// Whether it came only inside another post, as the original of a repost does.
  bool is_included = false;
  /// What identifies it everywhere, if each server gives it an id of its own.
  std::string address;
  /// When it was fetched, if the export says so.
  corpus::Time fetched = corpus::kNoTime;
  Place place;
};

/// Groups posts that come in any order into threads, by their parents.
class ThreadGrouper {
 public:
  explicit ThreadGrouper(Builder& builder) : builder_(builder), posts_(builder) {}

  /// A post replaces an earlier one with its id, unless that was fetched later, or this one is only included.
  /// Returns whether it was listed before in its own right, and is so again.
  bool add(LoosePost post);
  bool has(std::string_view id) const { return post_named(names_.find(id)) != kNoRow; }
  Profiles& profiles() { return profiles_; }
  /// Counts a reply or a repost that belongs to no story.
  void skip_orphan(const Place& place);

  /// Gives the builder the threads. `complete` may add to each post.
  void write(const std::function<void(corpus::Post&)>& complete = {});

 private:
  struct Links {
    // Indices into `names_`.
    Row id = kNoRow;
    Row parent = kNoRow;
    Row root = kNoRow;
    std::unique_ptr<corpus::Story> story;
    std::vector<int32_t> mentions;
    corpus::Time fetched = corpus::kNoTime;
    Place place;
    bool is_included = false;
  };

  Row name(std::string_view id);
  Row post_named(Row name) const;
  /// For each post, the post above it: itself if it starts a story, and kNoRow if it has none.
  std::vector<Row> find_parents();
  /// For each post, the post that starts its story, or kNoRow.
  std::vector<Row> find_sources(const std::vector<Row>& parents);
  std::vector<corpus::Story> assign_stories(const std::vector<Row>& sources);
  /// The number of the user whom a mention means, or kNoRow if no profile has its handle.
  Row mentioned(Row number);

  Builder& builder_;
  PostBuffer posts_;
  std::deque<Links> links_;
  /// The ids of posts, and those that they refer to.
  base::Interner names_;
  std::vector<Row> post_of_name_;
  base::Interner addresses_;
  std::vector<Row> post_of_address_;
  Profiles profiles_;
  std::optional<std::unordered_map<std::string, Row>> by_handle_;
};

}  // namespace hearsay::sources
