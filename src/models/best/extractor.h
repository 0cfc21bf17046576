#pragma once

#include <array>
#include <bitset>
#include <vector>

#include "corpus/evidence.h"
#include "models/linear/features.h"
#include "models/linear/terms.h"

namespace hearsay::models::best {

/// The blocks of a story's features, in order. The first five are the linear model's.
enum Block : uint8_t {
  kSourceCharacters,
  kSourceWords,
  kReplyWords,
  kEarlySpreaders,
  kSpreaders,
  kReplyCharacters,
  /// The tokens of the source and the replies together.
  kSubject,
  /// The source's tokens, and its outline of capitals and marks.
  kSourceTokens,
  kSourceOutline,
  /// Author, publisher and tags.
  kOrigin,
  // The rest are measurements.
  kStyle,
  kStance,
  kCascade,
  kAuthorProfile,
  kCrowdProfile,
  kReplierProfile,
  kBlocks,
};

std::vector<linear::Rule> block_rules();
/// The evidence without which a block is missing, and not merely empty.
corpus::EvidenceSet needed_by(size_t block);

/// Extracts the features of the threads of one corpus.
class FeatureExtractor {
 public:
  explicit FeatureExtractor(const corpus::Corpus& corpus);

  linear::StoryFeatures extract(const corpus::Thread& thread) const;

 private:
  /// NaN where it is not known.
  using Profile = std::array<float, 11>;

  linear::Bag mean_profile(std::span<const corpus::Row> users) const;

  linear::Spreaders spreaders_;
  /// By user. Those of whom nothing is known share the first profile.
  std::vector<uint32_t> profile_of_;
  std::vector<Profile> profiles_;
};

/// Kinds of word and mark that mean the same whatever the event: denial, doubt, hedges, grief, questions and so on.
using Cues = std::bitset<21>;

/// The tokens of a text, with `@` for any mention and `0` for any number. In a script without spaces, its character
/// 1-2-grams.
linear::Bag tokens_of(std::string_view text);

/// It knows English and Chinese words; in other languages only the marks count.
Cues cues_in(const linear::Bag& tokens);

}  // namespace hearsay::models::best
