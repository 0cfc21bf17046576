#pragma once

#include <optional>
#include <string>
#include <vector>

#include "corpus/corpus.h"
#include "metrics/scores.h"
#include "sources/import.h"

namespace hearsay::run {

/// Why a story's answer deserves less trust: the kinds of evidence that it lacks, and this.
using Caution = uint32_t;
constexpr Caution kUnfamiliar = 1 << 8;

/// What `predict` says of some stories, as a table or as a list to read.
class Listing {
 public:
  /// Both lists have an entry for each of the corpus's stories.
  Listing(const corpus::Corpus& corpus, std::vector<std::string> classes, metrics::Probabilities probabilities,
          std::vector<Caution> cautions);

  /// Puts the likeliest stories of a class first, each followed by its near-duplicates. Keeps the first `top` such
  /// groups, or all if that is 0.
  void rank(int32_t by_class, int64_t top);
  /// The stories that are listed, in the corpus's order.
  std::vector<corpus::Row> rows() const;
  /// A line for each kind of reason, for each of rows().
  void add_reasons(std::vector<std::string> lines);

  std::string csv(const sources::OtherColumns& others) const;
  /// Of a ranked listing.
  std::string reading_list() const;
  /// How many stories got each class, and each caution.
  std::string tally() const;

 private:
  struct Entry {
    corpus::Row row;
    /// The likeliest of its near-duplicates, which may be itself.
    corpus::Row leader;
    std::vector<std::string> reasons;
  };

  corpus::Corpus corpus_;
  std::vector<std::string> classes_;
  metrics::Probabilities probabilities_;
  std::vector<Caution> cautions_;
  std::vector<corpus::Story> stories_;
  std::optional<int32_t> ranked_;
  std::vector<Entry> entries_;
};

/// Whether `predict` wrote this table, and its only other columns are those that it would copy from `others` again.
bool is_listing(const base::Path& file, const sources::OtherColumns& others);

/// A text in one line.
std::string one_line(std::string_view text);

}  // namespace hearsay::run
