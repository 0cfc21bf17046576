#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/error.h"
#include "corpus/corpus.h"
#include "split/settings.h"

namespace hearsay::split {

using corpus::Part;
using corpus::Row;

/// Each story's part, by id.
using Listing = std::unordered_map<std::string, Part>;

/// The parsed values of `split.at` and `split.file`.
struct Boundaries {
  std::optional<corpus::Time> at;
  std::optional<Listing> listed;
  /// The fold that tests each story, by id, if the file gives folds and no test part.
  std::unordered_map<std::string, int64_t> listed_folds;
  /// The splits that a run has already used, by fold; a run without folds has only fold 0. They take precedence over
  /// what the settings would draw now.
  std::map<int64_t, Listing> used;
};

/// The corpus has too few labels, classes or events to be split at all.
struct TooLittleData : InputError {
  using InputError::InputError;
};

constexpr int32_t kNoLabel = -1;

/// Every story's part and label, by row. A story in no part counts as unlabelled.
struct Split {
  std::vector<std::string> ids;
  std::vector<Part> parts;
  std::vector<int32_t> labels;
  /// Stories that a split by event keeps together share a number. Empty under any other split.
  std::vector<int64_t> groups;
  /// The first `learnable` classes occur in training or validation. Any others occur only in the test set.
  std::vector<std::string> classes;
  int64_t learnable = 0;
  /// Set for every kind of split, so that a score can report how much its split leaks.
  std::shared_ptr<const Grouping> grouping;
  /// Whether the corpus has a split of its own, and this is a different one.
  bool sets_aside_given = false;

  std::vector<Row> rows(Part part) const;
  /// A copy that a model may see. It has no test labels, and no class that occurs only in the test set.
  Split blinded() const;
  /// The split of a final fit: every story that is in a part is a training story.
  Split all_for_training() const;
};

/// Reads every story, applies `split.merge` and `split.require` to its label, and sets its time to Thread::origin(). It
/// ignores the cutoff, so that every cutoff gives the same stories and the same split.
std::vector<corpus::Story> read_labelled(const corpus::Corpus& corpus, const Settings& settings);

/// Makes the split that the settings name. If they name folds but no `split.fold`, it makes one for each fold.
std::vector<Split> make(const corpus::Corpus& corpus, const Settings& settings, const Boundaries& boundaries = {});

}  // namespace hearsay::split
