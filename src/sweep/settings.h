#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/schema.h"

namespace hearsay::sweep {

enum class Metric { kMacroF1, kAccuracy, kAuc, kLoss };
/// As in metrics.json.
inline const std::vector<std::string> kMetrics{"macro_f1", "accuracy", "auc", "loss"};
/// As in a sentence.
std::string title_of(Metric metric);

enum class Keep { kAll, kModel, kEmbeddings, kSplit, kReport, kTensorboard, kCheckpoints };

/// The `sweep.*` settings.
struct Settings {
  int64_t ranks = 1;
  std::optional<int64_t> samples;
  int64_t seed = 0;
  Metric metric = Metric::kMacroF1;
  std::vector<std::string> over{"seed", "split.seed", "split.fold"};
  std::vector<std::string> per;
  std::optional<int64_t> halving;
  std::optional<int64_t> min_epochs;
  std::vector<Keep> keep;

  static Settings from(const base::Document& document);

  bool keeps(Keep files) const;
  /// Whether a key's values are repeats of one candidate.
  bool averages(const std::string& key) const;
  /// Whether each of a key's values has a ranking of its own.
  bool separates(const std::string& key) const;
};

}  // namespace hearsay::sweep
