#pragma once

#include <c10/util/flat_hash_map.h>

#include <span>
#include <string_view>
#include <vector>

#include "checkpoint/state_dict.h"
#include "corpus/evidence.h"
#include "metrics/scores.h"
#include "models/task.h"

namespace hearsay::eval {

/// What a model's training stories were like, so that a story unlike them gets no confident answer.
///
/// A text's familiarity is the share of its character n-grams that occur in at least two training events. That is high
/// for a new event in a known language, and near 0 for another language or for noise.
class Familiarity {
 public:
  /// Finds nothing unfamiliar, as for a model of 0.2.0.
  Familiarity() = default;
  static Familiarity fit(const models::Task& task);

  /// 1 for a familiar text. Below the threshold of familiarity it falls to 0.
  double trust(std::string_view text) const;
  /// Moves a story's probabilities toward the classes' shares of the training stories, by 1 - trust.
  void shrink(std::string_view text, std::span<double> probabilities) const;
  /// The same for some stories of a corpus, which have a row each.
  void shrink(const corpus::Corpus& corpus, std::span<const corpus::Row> stories,
              metrics::Probabilities& probabilities) const;
  /// The kinds of evidence that the training stories usually had.
  corpus::EvidenceSet usual_evidence() const { return static_cast<corpus::EvidenceSet>(usual_evidence_); }

  checkpoint::StateDict state_dict() const;
  void load_state_dict(const checkpoint::StateDict& state);

 private:
  ska::flat_hash_set<uint32_t> known_;
  double threshold_ = 0;
  /// 1 if so many training stories had no words that such a story is nothing unusual.
  double trust_without_words_ = 1;
  std::vector<double> class_shares_;
  int64_t usual_evidence_ = 0;
};

}  // namespace hearsay::eval
