#include "run/assessment.h"

#include <nlohmann/json.hpp>

#include "metrics/bootstrap.h"

// NaN, an undefined score, is written as null.

namespace hearsay::run {
namespace {

using Json = nlohmann::ordered_json;
using corpus::Part;
using metrics::ClassScores;
using metrics::Scores;

constexpr auto kOverall =
    std::to_array<std::pair<const char*, double Scores::*>>({{"accuracy", &Scores::accuracy},
                                                             {"macro_f1", &Scores::macro_f1},
                                                             {"auc", &Scores::auc},
                                                             {"average_precision", &Scores::average_precision},
                                                             {"loss", &Scores::loss},
                                                             {"brier", &Scores::brier},
                                                             {"calibration_error", &Scores::calibration_error}});
constexpr auto kOfClass = std::to_array<std::pair<const char*, double ClassScores::*>>(
    {{"precision", &ClassScores::precision},
     {"recall", &ClassScores::recall},
     {"f1", &ClassScores::f1},
     {"auc", &ClassScores::auc},
     {"average_precision", &ClassScores::average_precision}});

/// Every score's key, with `show(a function that takes that score from Scores)` as its value.
template <class Show>
Json lay_out(const std::vector<std::string>& classes, Show show) {
  Json all;
  for (const auto& [key, score] : kOverall) all[key] = show([&](const Scores& scores) { return scores.*score; });
  for (size_t c = 0; c < classes.size(); ++c) {
    Json& own = all["classes"][classes[c]];
    for (const auto& [key, score] : kOfClass)
      own[key] = show([&](const Scores& scores) { return scores.classes[c].*score; });
    for (size_t d = 0; d < metrics::kDepths.size(); ++d) {
      own["precision_at"][std::to_string(metrics::kDepths[d])] =
          show([&](const Scores& scores) { return scores.classes[c].precision_at[d]; });
    }
  }
  return all;
}

Json scores_of(const Predictions& predictions, Part part) {
  const Scores scores = predictions.score(part);
  Json all = lay_out(predictions.classes, [&](auto score) { return score(scores); });
  all["count"] = scores.count;
  for (size_t c = 0; c < scores.classes.size(); ++c)
    all["classes"][predictions.classes[c]]["count"] = scores.classes[c].count;
  all["confusion"] = scores.confusion;
  all["calibration"] = Json::array();
  for (const auto& [confidence, accuracy, count] : scores.calibration) {
    if (count > 0) all["calibration"].push_back({{"confidence", confidence}, {"accuracy", accuracy}, {"count", count}});
  }
  return all;
}

/// One part's scores on each resample.
struct Resampled {
  Resampled(const Predictions& predictions, Part part) : over(predictions.groups.empty() ? "stories" : "events") {
    Predictions chosen = predictions.only(part);
    // Several folds may validate on one story.
    if (chosen.groups.empty()) std::ranges::transform(chosen.ids, std::back_inserter(chosen.groups), base::hash);
    units = metrics::Units::of(chosen.groups);
    scores = metrics::resample({chosen.probabilities, chosen.labels}, units);
  }

  Json intervals(const std::vector<std::string>& classes) const {
    Json all{{"over", over}, {"units", units.count}};
    all.update(lay_out(classes, [&](auto score) { return metrics::interval(metrics::figures(scores, score)); }));
    return all;
  }

  std::string over;
  metrics::Units units;
  std::vector<Scores> scores;
};

Json both_parts(const Predictions& predictions) {
  return {{"validation", scores_of(predictions, Part::kValidation)}, {"test", scores_of(predictions, Part::kTest)}};
}

}  // namespace

Json describe(const Predictions& predictions, Part part) {
  Json all = scores_of(predictions, part);
  all["intervals"] = Resampled(predictions, part).intervals(predictions.classes);
  return all;
}

Json assess(const Predictions& predictions, const std::vector<Predictions>& folds,
            const std::map<std::string, Predictions>& baselines) {
  const Resampled model(predictions, Part::kTest);
  Json all{{"validation", describe(predictions, Part::kValidation)}, {"test", scores_of(predictions, Part::kTest)}};
  all["test"]["intervals"] = model.intervals(predictions.classes);
  for (const Predictions& fold : folds) all["folds"].push_back(both_parts(fold));
  for (const auto& [name, answers] : baselines) {
    Json own = both_parts(answers);
    const Resampled baseline(answers, Part::kTest);
    own["test"]["intervals"] = baseline.intervals({});
    for (const auto& [key, score] : std::span(kOverall).first(2)) {
      const auto [interval, p] =
          metrics::Gain::of(metrics::figures(model.scores, score), metrics::figures(baseline.scores, score));
      const double gain = all["test"][key].get<double>() - own["test"][key].get<double>();
      own["test"]["model_gain"][key] = {{"gain", gain}, {"low", interval[0]}, {"high", interval[1]}, {"p", p}};
    }
    all["baselines"][name] = std::move(own);
  }
  return all;
}

}  // namespace hearsay::run
