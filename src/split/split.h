#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/error.h"
#include "base/schema.h"
#include "corpus/people.h"

namespace hearsay::split {

using corpus::Part;
using corpus::Row;

enum class Kind { kGiven, kRandom, kEvent, kTime };

struct Settings {
  /// The value of `folds` that leaves one event out.
  static constexpr int64_t kFoldPerEvent = -1;

  Kind kind = Kind::kEvent;
  int64_t seed = 0;
  double validation = 0.1;
  double test = 0.15;
  int64_t folds = 0;
  std::optional<int64_t> fold;
  std::string at;
  std::string file;
  std::map<std::string, std::string> merge;
  std::vector<corpus::Ingredient> require;

  void declare(base::Schema& schema);
};

/// What `split.at` and `split.file` say, once they have been read.
struct Boundaries {
  std::optional<corpus::Time> at;
  std::optional<std::unordered_map<std::string, Part>> listed;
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
  /// The first `learnable` occur in training or validation; any others, only in the test set.
  std::vector<std::string> classes;
  int64_t learnable = 0;

  std::vector<Row> rows(Part part) const;
  /// All that a model may see: no test labels, and no class that only they hold.
  Split blinded() const;
};

/// The one split that the settings name, or one for each fold if they name folds but no fold.
std::vector<Split> make(const corpus::Corpus& corpus, const Settings& settings, const Boundaries& boundaries = {});

}  // namespace hearsay::split
