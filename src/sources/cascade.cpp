#include "sources/cascade.h"

namespace hearsay::sources {
namespace {

/// Breaks each cycle of parent links, and returns the number of cycles.
int64_t cut_loops(std::vector<corpus::Post>& posts) {
  int64_t loops = 0;
  std::vector<Row> reached_from(posts.size(), kNoRow);
  for (Row start = 0; start < std::ssize(posts); ++start) {
    Row at = start;
    for (; at != kNoRow && reached_from[at] == kNoRow; at = posts[at].parent) reached_from[at] = start;
    if (at == kNoRow || reached_from[at] != start) continue;
    posts[at].parent = kNoRow;
    ++loops;
  }
  return loops;
}

}  // namespace

Row Cascade::user(std::string_view id) {
  if (id.empty()) return kNoRow;
  people.emplace_back().user.id = id;
  return std::ssize(people) - 1;
}

Row Cascade::profile(corpus::User user) {
  if (user.id.empty()) return kNoRow;
  people.emplace_back(Person{std::move(user), true});
  return std::ssize(people) - 1;
}

void Cascade::add_source(corpus::Post post) {
  story.author = post.user;
  story.time = post.time;
  post.kind = Kind::kShare;
  source_ = std::ssize(posts);
  add(std::move(post), "", "");
}

void Cascade::add(corpus::Post post, std::string_view parent, std::string_view where) {
  if (!post.id.empty()) {
    if (!post_ids_.insert(post.id).second) return report.skip("repeated posts", where);
    post_of_id_.push_back(std::ssize(posts));
  }
  if (!parent.empty() && !attach(post, parent)) late_parents_.emplace_back(std::ssize(posts), parent);
  posts.push_back(std::move(post));
}

bool Cascade::attach(corpus::Post& post, std::string_view parent) const {
  const Row number = post_ids_.find(parent);
  if (number != kNoRow && post_of_id_[number] != source_) post.parent = post_of_id_[number];
  return number != kNoRow;
}

void Cascade::link(std::string_view where) {
  for (const auto& [child, parent] : late_parents_) {
    const std::string_view bare = without_reddit_prefix(parent);
    if (attach(posts[child], parent) || parent == story.id || bare == story.id || attach(posts[child], bare)) continue;
    report.note("posts whose parent is absent, as answers to the story", where);
  }
  report.note("posts that are their own ancestors, as answers to the story", where, cut_loops(posts));
}

}  // namespace hearsay::sources
