#include "eval/audit.h"

#include <set>

#include "io/json_file.h"

namespace hearsay::eval {

Audit audit(const corpus::Corpus& corpus) {
  Audit result{.counts = corpus.counts()};
  std::set<std::string> events;
  std::vector<corpus::Story> stories;
  std::array<int64_t, corpus::kKindNames.size()> kinds{};
  corpus.scan(0, result.counts.stories, corpus::Detail::kAll, [&](corpus::Row, std::vector<corpus::Thread>& threads) {
    for (corpus::Thread& thread : threads) {
      auto& [story, posts] = thread;
      story.time = thread.origin();
      ++(story.label.empty() ? result.unlabelled : result.labels[story.label]);
      if (story.split != corpus::Part::kNone) {
        ++result.splits[std::string(corpus::kPartNames[static_cast<size_t>(story.split)])];
      }
      if (!story.event.empty()) events.insert(story.event);
      for (const corpus::Post& post : posts) {
        ++kinds[static_cast<size_t>(post.kind)];
        result.untimed_posts += post.time == corpus::kNoTime ? 1 : 0;
      }
      stories.push_back(std::move(story));
    }
  });
  result.events = std::ssize(events);
  for (size_t i = 0; i < kinds.size(); ++i) result.kinds[std::string(corpus::kKindNames[i])] = kinds[i];
  // Reading the users and their follows verifies their checksums, so a corpus that passes has no damage anywhere.
  constexpr corpus::Row kBlock = 1 << 13;
  for (corpus::Row begin = 0; begin < result.counts.users; begin += kBlock) {
    const corpus::Row end = std::min(begin + kBlock, result.counts.users);
    corpus.users(begin, end);
    corpus.followees(begin, end);
    corpus.followers(begin, end);
  }
  result.warnings = find_warnings(std::move(stories));
  return result;
}

void Audit::serialise(io::JsonFields json) {
  json.by_name("stories, posts, users, follows, mentions", false, counts.stories, counts.posts, counts.users,
               counts.follows, counts.mentions);
  HEARSAY_JSON_KEYS(json, labels, unlabelled, splits, events, kinds, untimed_posts, warnings);
}

std::string Audit::json() const { return io::dump(io::to_json(*this)); }

}  // namespace hearsay::eval
