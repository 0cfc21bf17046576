#pragma once

#include <optional>
#include <string>
#include <vector>

#include "corpus/corpus.h"
#include "metrics/scores.h"

namespace hearsay::report {

/// Why a prediction deserves less trust: a bit for each kind of evidence that the story lacks, and kUnfamiliar.
using Caution = uint32_t;
constexpr Caution kUnfamiliar = 1 << 8;

/// The predictions for a corpus, which it shows as a table or as a list to read.
class Listing {
 public:
  /// `probabilities` and `cautions` have an entry for each of the corpus's stories.
  Listing(const corpus::Corpus& corpus, std::vector<std::string> classes, metrics::Probabilities probabilities,
          std::vector<Caution> cautions);

  /// Puts the likeliest stories of a class first, each followed by its near-duplicates. Keeps the first `top` such
  /// groups, or all if that is 0.
  void rank(const corpus::Corpus& corpus, int32_t by_class, int64_t top);
  /// The stories that are listed, in the corpus's order.
  std::vector<corpus::Row> rows() const;
  /// `lines` has one line for each kind of reason, for each of rows().
  void add_reasons(std::vector<std::string> lines);
  /// Gives a ranked table the input's other columns. `cells` has each story's, by its id.
  void add_columns(std::vector<std::string> names, std::unordered_map<std::string, std::vector<std::string>> cells);

  std::string csv() const;
  /// The listing must have been ranked.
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

  std::vector<std::string> classes_;
  metrics::Probabilities probabilities_;
  std::vector<Caution> cautions_;
  std::vector<corpus::Story> stories_;
  std::optional<int32_t> ranked_;
  std::vector<Entry> entries_;
  std::vector<std::string> other_names_;
  std::unordered_map<std::string, std::vector<std::string>> other_cells_;
};

/// Whether Listing::csv() could write this column, given the names of the input's other columns.
bool is_listing_column(std::string_view name, const std::vector<std::string>& other_names);

/// Replaces each run of white space with one space.
std::string one_line(std::string_view text);

}  // namespace hearsay::report
