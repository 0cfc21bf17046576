#include "eval/assessment.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_set>

#include "base/format.h"
#include "metrics/permutation.h"

namespace hearsay::eval {
namespace {

using corpus::Part;
using metrics::Scores;
using split::Kind;

PartScores scores_of(const Predictions& predictions, Part part) {
  return {predictions.score(part), predictions.classes};
}

SplitScores scores_of(const Predictions& predictions) {
  return {scores_of(predictions, Part::kValidation), scores_of(predictions, Part::kTest)};
}

/// One part's stories, resampled by event if they have events, and otherwise one by one.
struct Bootstrap {
  Bootstrap(const Predictions& predictions, Part part) : chosen(predictions.only(part)), scorer(chosen.scorer()) {
    // Several folds may validate on one story, and its rows must be drawn together.
    std::vector<int64_t> groups = chosen.groups;
    if (groups.empty()) std::ranges::transform(chosen.ids, std::back_inserter(groups), base::hash);
    units = metrics::Units::of(groups);
    resamples = metrics::resample(scorer, units);
  }

  Intervals intervals(const std::vector<std::string>& class_names) const {
    Intervals all{chosen.unit_noun(), units.count, class_names};
    all.low.classes.resize(class_names.size());
    all.high.classes.resize(class_names.size());
    metrics::for_each_score(class_names, [&](const auto&, auto score) {
      std::tie(score(all.low), score(all.high)) = metrics::interval(metrics::figures(resamples, score));
    });
    return all;
  }

  metrics::UnitCounts counts() const {
    metrics::UnitCounts table(units.count, std::ssize(chosen.classes));
    table.add(scorer, units, std::views::iota(0L, std::ssize(chosen.classes)) | std::ranges::to<std::vector>());
    return table;
  }

  /// Both must have the same stories and classes.
  Gains gain_over(const Bootstrap& reference) const {
    const Scores own = scorer.all();
    const Scores other = reference.scorer.all();
    const auto p_values = metrics::paired_permutation_test(counts(), reference.counts());
    Gains gains;
    for (const auto [metric, p] : std::views::zip(metrics::kTested, p_values)) {
      const auto [low, high] =
          metrics::Gain::of(metrics::figures(resamples, metric), metrics::figures(reference.resamples, metric))
              .interval;
      gains[metric.key] = {{metric(own) - metric(other), low, high}, p};
    }
    return gains;
  }

  Predictions chosen;
  metrics::Scorer scorer;
  metrics::Units units;
  std::vector<Scores> resamples;
};

void add_events(PartScores& part, const Predictions& tested) {
  constexpr size_t kMostListed = 1000;
  if (tested.groups.empty() || !tested.grouping) return;
  struct Event {
    metrics::Probabilities probabilities;
    std::vector<int32_t> labels;
  };
  std::map<int64_t, Event> by_group;
  for (const auto [row, group] : std::views::enumerate(tested.groups)) {
    Event& event = by_group.try_emplace(group, Event{{tested.probabilities.classes}}).first->second;
    event.probabilities.values.append_range(tested.probabilities.of(row));
    event.labels.push_back(tested.labels[row]);
  }
  for (const auto& [group, event] : by_group) {
    const Scores scores = metrics::score(event.probabilities, event.labels);
    part.events.push_back({{scores.count, scores.accuracy, scores.macro_f1}, tested.grouping->names[group]});
  }
  std::ranges::stable_sort(part.events, std::greater(), &EventScores::count);
  EventMean& mean = part.event_mean.emplace(std::ssize(part.events));
  for (const EventScores& event : part.events) {
    mean.accuracy += event.accuracy / static_cast<double>(mean.events);
    mean.macro_f1 += event.macro_f1 / static_cast<double>(mean.events);
  }
  part.events.resize(std::min(part.events.size(), kMostListed));
}

PartScores assess(const Bootstrap& bootstrap, Part part) {
  PartScores scores{bootstrap.scorer.all(), bootstrap.chosen.classes, bootstrap.intervals(bootstrap.chosen.classes)};
  if (part == Part::kTest) add_events(scores, bootstrap.chosen);
  return scores;
}

/// The share of all test stories whose key also belongs to a training story of the same split. `none` never matches.
template <class Key>
double share_in_training(std::span<const split::Split> splits, const std::vector<Key>& keys, Key none) {
  double shared = 0;
  double tested = 0;
  for (const split::Split& split : splits) {
    std::unordered_set<Key> training;
    for (const corpus::Row row : split.rows(Part::kTrain)) training.insert(keys[row]);
    training.erase(none);
    for (const corpus::Row row : split.rows(Part::kTest)) {
      shared += training.contains(keys[row]) ? 1 : 0;
      ++tested;
    }
  }
  return shared / tested;
}

std::string method_of(const split::Settings& split, const split::Grouping& grouping) {
  if (!split.file.empty()) return "from " + base::Path(split.file).filename().string();
  if (!split.at.empty()) return "at " + split.at;
  switch (split.effective_kind()) {
    case Kind::kGiven:
      return "as the corpus gives it";
    case Kind::kRandom:
      return "drawn at random";
    case Kind::kTime:
      return "by time";
    case Kind::kTimeByClass:
      return "by time within each class";
    case Kind::kEvent:
      return base::format("keeping {} {} apart", grouping.names.size(), grouping.noun());
  }
  std::unreachable();
}

}  // namespace

PartScores assess(const Predictions& predictions, Part part) { return assess(Bootstrap(predictions, part), part); }

void assess(const RunPredictions& predictions, RunResult& result) {
  const Bootstrap model(predictions.model, Part::kTest);
  result.validation = assess(predictions.model, Part::kValidation);
  result.test = assess(model, Part::kTest);
  for (const Predictions& fold : predictions.folds) {
    SplitScores& scores = result.folds.emplace_back(scores_of(fold));
    const auto groups = fold.only(Part::kTest).groups | std::ranges::to<std::set>();
    if (groups.size() == 1 && fold.grouping) scores.event = fold.grouping->names[*groups.begin()];
  }
  std::map<std::string, Bootstrap> baselines;
  for (const auto& [name, baseline] : predictions.baselines) baselines.try_emplace(name, baseline, Part::kTest);
  for (const auto& [name, baseline] : baselines) {
    PartScores& test = (result.baselines[name] = scores_of(predictions.baselines.at(name))).test;
    test.intervals = baseline.intervals({});
    test.model_gain = model.gain_over(baseline);
    if (name != "largest_class") test.gain_over_largest_class = baseline.gain_over(baselines.at("largest_class"));
  }
}

Protocol protocol_of(std::span<const split::Split> splits, const split::Settings& settings,
                     bool graph_saw_test_stories) {
  const split::Grouping& grouping = *splits[0].grouping;
  const std::string shape = splits.size() > 1                     ? base::format("{} pooled folds", splits.size())
                            : settings.fold                       ? base::format("fold {}", *settings.fold)
                            : splits[0].rows(Part::kTest).empty() ? "no test stories"
                                                                  : "one hold-out";
  std::optional<std::string> inferred_from;
  if (grouping.without_event > 0) inferred_from = grouping.inferred_with_time > 0 ? "text and time" : "text";
  return {.description = base::format("{}, {}", shape, method_of(settings, grouping)),
          .kind = split::kKindNames[std::to_underlying(settings.effective_kind())],
          .folds = splits.size() > 1 ? std::ssize(splits) : 0,
          .groups = grouping.noun(),
          .stories_without_event = grouping.without_event,
          .events_inferred_from = inferred_from,
          .test_event_in_training = share_in_training<int64_t>(splits, grouping.events, -1),
          .test_text_in_training = share_in_training<uint64_t>(splits, grouping.texts, 0),
          .graph_saw_test_stories = graph_saw_test_stories,
          .given_split_set_aside = splits[0].sets_aside_given};
}

}  // namespace hearsay::eval
