#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "corpus/corpus.h"

namespace hearsay::corpus {

/// A bit mask of the kinds of evidence that a story may have besides its text.
using EvidenceSet = uint32_t;

/// Posts that say something of their own.
constexpr EvidenceSet kHasReplies = 1;
/// Posts by named users other than the author.
constexpr EvidenceSet kHasSpreaders = 2;
constexpr EvidenceSet kHasProfiles = 4;
/// Timestamps on replies or on spreaders' posts.
constexpr EvidenceSet kHasTimes = 8;
/// An author, a publisher, a tag or a spreader.
constexpr EvidenceSet kHasOrigin = 16;
constexpr EvidenceSet kHasAll = 31;
/// Indexed by bit number.
constexpr std::array<std::string_view, 5> kEvidenceNames{"replies", "spreaders", "profiles", "times", "author"};

/// Whether a post says something of its own. Some formats list the story's own post among its shares, and a retweet
/// repeats it.
bool is_reply_to(const Story& story, const Post& post);

/// Tells which evidence the threads of one corpus have. It is thread-safe.
class EvidenceFinder {
 public:
  explicit EvidenceFinder(const Corpus& corpus);

  EvidenceSet of(const Thread& thread) const;

 private:
  std::vector<bool> has_profile_;
};

/// The kinds that at least a tenth of these stories have. A model can have learnt little about the other kinds.
EvidenceSet usual_evidence(std::span<const EvidenceSet> stories);

/// Removes the replies' texts, the spreaders and the times, except the kinds in `kept`. If `kept` is empty, only the
/// story's id and text remain.
Thread thinned(Thread thread, EvidenceSet kept);

}  // namespace hearsay::corpus
