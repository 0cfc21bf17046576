#include "corpus/evidence.h"

#include <algorithm>

namespace hearsay::corpus {

bool is_reply_to(const Story& story, const Post& post) {
  const bool is_retweet = post.kind == Kind::kRepost && post.text.starts_with("RT @");
  return !post.text.empty() && !is_retweet && post.text != story.text;
}

// The numeric columns are enough, and far quicker to read than whole users.
EvidenceFinder::EvidenceFinder(const Corpus& corpus) : has_profile_(corpus.counts().users) {
  constexpr Row kBlock = 1 << 16;
  const auto file = io::H5File::open(corpus.path());
  for_each_column<User>([&]<class T>(const std::string& name, T User::* member) {
    if constexpr (std::is_arithmetic_v<T>) {
      const T missing = User{}.*member;
      for (Row row = 0; row < corpus.counts().users;) {
        for (const T value : file.read<T>("users/" + name, row, std::min(row + kBlock, corpus.counts().users))) {
          if (value != missing) has_profile_[row] = true;
          ++row;
        }
      }
    }
  });
}

EvidenceSet EvidenceFinder::of(const Thread& thread) const {
  const Story& story = thread.story;
  EvidenceSet found = 0;
  if (story.author != kNoRow || !story.publisher.empty() || !story.tags.empty()) found |= kHasOrigin;
  if (story.author != kNoRow && has_profile_[story.author]) found |= kHasProfiles;
  for (const Post& post : thread.posts) {
    const bool is_reply = is_reply_to(story, post);
    const bool is_spreader = post.user != kNoRow && post.user != story.author;
    if (is_reply) found |= kHasReplies;
    if (is_spreader) found |= kHasSpreaders | kHasOrigin | (has_profile_[post.user] ? kHasProfiles : 0);
    if ((is_reply || is_spreader) && post.time != kNoTime) found |= kHasTimes;
  }
  return found;
}

EvidenceSet usual_evidence(std::span<const EvidenceSet> stories) {
  EvidenceSet usual = 0;
  for (EvidenceSet kind = 1; kind < kHasAll; kind *= 2) {
    const auto count = std::ranges::count_if(stories, [&](EvidenceSet own) { return (own & kind) != 0; });
    if (count > 0 && 10 * count >= std::ssize(stories)) usual |= kind;
  }
  return usual;
}

Thread thinned(Thread thread, EvidenceSet kept) {
  if (kept == 0) return {{.id = std::move(thread.story.id), .text = std::move(thread.story.text)}};
  for (Post& post : thread.posts) {
    if ((kept & kHasReplies) == 0 && is_reply_to(thread.story, post)) post.text.clear();
    if ((kept & kHasSpreaders) == 0 && post.user != thread.story.author) post.user = kNoRow;
    if ((kept & kHasTimes) == 0) post.time = kNoTime;
  }
  return thread;
}

}  // namespace hearsay::corpus
