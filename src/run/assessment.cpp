#include "run/assessment.h"

#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "metrics/bootstrap.h"
#include "metrics/permutation.h"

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

/// The resampling units of one part's stories: their events, or else the stories themselves.
struct Tested {
  Tested(const Predictions& predictions, Part part) : chosen(predictions.only(part)), scorer(chosen.scorer()) {
    // Several folds may validate on one story.
    std::vector<int64_t> groups = chosen.groups;
    if (groups.empty()) std::ranges::transform(chosen.ids, std::back_inserter(groups), base::hash);
    units = metrics::Units::of(groups);
    resamples = metrics::resample(scorer, units);
  }

  Json intervals(const std::vector<std::string>& classes) const {
    Json all{{"over", chosen.unit_noun()}, {"units", units.count}};
    all.update(lay_out(classes, [&](auto score) { return metrics::interval(metrics::figures(resamples, score)); }));
    return all;
  }

  metrics::UnitCounts counts() const {
    metrics::UnitCounts table(units.count, std::ssize(chosen.classes));
    table.add(scorer, units, std::views::iota(size_t{0}, chosen.classes.size()) | std::ranges::to<std::vector>());
    return table;
  }

  /// In accuracy and in macro-F1. Both must have the same stories and classes.
  Json gain_over(const Tested& reference) const {
    const Scores own = scorer.all();
    const Scores other = reference.scorer.all();
    const auto p_values = metrics::paired_permutation_test(counts(), reference.counts());
    Json all;
    for (const auto& [named, p] : std::views::zip(kOverall, p_values)) {
      const auto& [key, score] = named;
      const auto [low, high] =
          metrics::Gain::of(metrics::figures(resamples, score), metrics::figures(reference.resamples, score)).interval;
      all[key] = {{"gain", own.*score - other.*score}, {"low", low}, {"high", high}, {"p", p}};
    }
    return all;
  }

  Predictions chosen;
  metrics::Scorer scorer;
  metrics::Units units;
  std::vector<Scores> resamples;
};

/// Adds each event's scores, the largest event first, and their plain mean.
void add_events(Json& part, const Predictions& tested) {
  constexpr size_t kMostListed = 1000;
  if (tested.groups.empty() || !tested.grouping) return;
  struct Event {
    int64_t group = 0;
    metrics::Probabilities probabilities;
    std::vector<int32_t> labels;
  };
  std::map<int64_t, Event> by_group;
  for (const auto [row, group] : std::views::enumerate(tested.groups)) {
    Event& event = by_group.try_emplace(group, Event{group, {tested.probabilities.classes}}).first->second;
    event.probabilities.values.append_range(tested.probabilities.of(row));
    event.labels.push_back(tested.labels[row]);
  }
  auto events = by_group | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
  std::ranges::stable_sort(events, std::greater(), [](const Event& event) { return event.labels.size(); });
  double accuracy = 0;
  double macro_f1 = 0;
  Json listed;
  for (const Event& event : events) {
    const Scores scores = metrics::score(event.probabilities, event.labels);
    accuracy += scores.accuracy / static_cast<double>(events.size());
    macro_f1 += scores.macro_f1 / static_cast<double>(events.size());
    if (listed.size() == kMostListed) continue;
    listed.push_back({{"name", tested.grouping->names[event.group]},
                      {"count", scores.count},
                      {"accuracy", scores.accuracy},
                      {"macro_f1", scores.macro_f1}});
  }
  part["event_mean"] = {{"events", events.size()}, {"accuracy", accuracy}, {"macro_f1", macro_f1}};
  part["events"] = std::move(listed);
}

Json both_parts(const Predictions& predictions) {
  return {{"validation", scores_of(predictions, Part::kValidation)}, {"test", scores_of(predictions, Part::kTest)}};
}

Json describe_fold(const Predictions& fold) {
  Json all = both_parts(fold);
  const auto groups = fold.only(Part::kTest).groups | std::ranges::to<std::set>();
  if (groups.size() == 1 && fold.grouping) all["event"] = fold.grouping->names[*groups.begin()];
  return all;
}

Json describe(const Tested& tested, Part part) {
  Json all = scores_of(tested.chosen, part);
  all["intervals"] = tested.intervals(tested.chosen.classes);
  if (part == Part::kTest) add_events(all, tested.chosen);
  return all;
}

}  // namespace

Json describe(const Predictions& predictions, Part part) { return describe(Tested(predictions, part), part); }

Json assess(const Predictions& predictions, const std::vector<Predictions>& folds,
            const std::map<std::string, Predictions>& baselines) {
  const Tested model(predictions, Part::kTest);
  Json all{{"validation", describe(predictions, Part::kValidation)}, {"test", describe(model, Part::kTest)}};
  for (const Predictions& fold : folds) all["folds"].push_back(describe_fold(fold));
  std::map<std::string, Tested> tested;
  for (const auto& [name, answers] : baselines) tested.try_emplace(name, answers, Part::kTest);
  for (const auto& [name, baseline] : tested) {
    Json own = both_parts(baselines.at(name));
    own["test"]["intervals"] = baseline.intervals({});
    own["test"]["model_gain"] = model.gain_over(baseline);
    if (name != "largest_class")
      own["test"]["gain_over_largest_class"] = baseline.gain_over(tested.at("largest_class"));
    all["baselines"][name] = std::move(own);
  }
  return all;
}

}  // namespace hearsay::run
