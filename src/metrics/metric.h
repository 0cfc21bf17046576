#pragma once

#include <array>
#include <string>

#include "metrics/scores.h"

// The names of the metrics. To add one, compute it into a new field in Scorer::weighted, and list it in kMetrics or
// kClassMetrics below. It then appears in metrics.json, with a bootstrap interval, and in a run's report.
namespace hearsay::metrics {

template <class Of>
struct Named {
  /// In JSON files, CSV columns and settings.
  const char* key;
  /// As a heading.
  const char* title;
  /// Within a sentence.
  const char* name;
  double Of::* field;

  double operator()(const Of& scores) const { return scores.*field; }
  bool operator==(const Named& other) const { return field == other.field; }
};
using Metric = Named<Scores>;

constexpr Metric kAccuracy{"accuracy", "Accuracy", "accuracy", &Scores::accuracy};
constexpr Metric kMacroF1{"macro_f1", "Macro-F1", "macro-F1", &Scores::macro_f1};
constexpr Metric kAuc{"auc", "ROC AUC", "AUC", &Scores::auc};
constexpr Metric kAveragePrecision{"average_precision", "Average precision", "average precision",
                                   &Scores::average_precision};
constexpr Metric kLoss{"loss", "Loss", "loss", &Scores::loss};

/// In the order of metrics.json.
constexpr auto kMetrics = std::to_array<Metric>({
    kAccuracy,
    kMacroF1,
    kAuc,
    kAveragePrecision,
    kLoss,
    {"brier", "Brier score", "Brier score", &Scores::brier},
    {"calibration_error", "Calibration error", "calibration error", &Scores::calibration_error},
});
constexpr auto kClassMetrics = std::to_array<Named<ClassScores>>({
    {"precision", "Precision", "precision", &ClassScores::precision},
    {"recall", "Recall", "recall", &ClassScores::recall},
    {"f1", "F1", "F1", &ClassScores::f1},
    {kAuc.key, kAuc.title, kAuc.name, &ClassScores::auc},
    {kAveragePrecision.key, kAveragePrecision.title, kAveragePrecision.name, &ClassScores::average_precision},
});

/// The metrics that reports and comparisons lead with.
constexpr std::array kHeadlines{kAccuracy, kMacroF1, kAuc, kAveragePrecision};
/// The metrics for which paired_permutation_test gives a p-value, in its order.
constexpr std::array kTested{kAccuracy, kMacroF1};

/// Calls `visit(keys, score)` for each number of a Scores with these classes. `keys` is its path in metrics.json, and
/// `score(scores)` returns a reference to it.
void for_each_score(const std::vector<std::string>& class_names, auto visit) {
  using Keys = std::vector<std::string>;
  for (const auto& metric : kMetrics) visit(Keys{metric.key}, [&](auto& all) -> auto& { return all.*metric.field; });
  for (size_t c = 0; c < class_names.size(); ++c) {
    for (const auto& metric : kClassMetrics)
      visit(Keys{"classes", class_names[c], metric.key},
            [&](auto& all) -> auto& { return all.classes[c].*metric.field; });
    for (size_t d = 0; d < kDepths.size(); ++d) {
      visit(Keys{"classes", class_names[c], "precision_at", std::to_string(kDepths[d])},
            [&](auto& all) -> auto& { return all.classes[c].precision_at[d]; });
    }
  }
}

}  // namespace hearsay::metrics
