#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/schema.h"
#include "metrics/metric.h"

namespace hearsay::sweep {

using metrics::Metric;
/// The metrics that can rank candidates, in the order of leaderboard.csv.
constexpr std::array kRankingMetrics{metrics::kMacroF1, metrics::kAccuracy, metrics::kAuc, metrics::kLoss};
/// Refuses any other key.
Metric ranking_metric(const std::string& key);

enum class Keep { kAll, kModel, kEmbeddings, kSplit, kReport, kTensorboard, kCheckpoints };

/// The `sweep.*` settings.
struct Settings {
  int64_t ranks = 1;
  std::optional<int64_t> samples;
  int64_t seed = 0;
  Metric metric = metrics::kMacroF1;
  std::vector<std::string> over{"seed", "split.seed", "split.fold"};
  std::vector<std::string> per;
  std::optional<int64_t> halving;
  std::optional<int64_t> min_epochs;
  std::vector<Keep> keep;

  static Settings from(const base::Document& document);

  bool keeps(Keep files) const;
  /// Whether trials that differ only in this key are averaged into one candidate.
  bool averages(const std::string& key) const;
  /// Whether each of a key's values has a ranking of its own.
  bool separates(const std::string& key) const;
};

}  // namespace hearsay::sweep
