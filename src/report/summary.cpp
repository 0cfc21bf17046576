#include "report/summary.h"

#include <algorithm>

#include "base/format.h"
#include "metrics/permutation.h"
#include "report/table.h"

namespace hearsay::report {
namespace {

std::string figure(double score) { return Cell::number(score).text; }

std::string line_of(const metrics::Scores& scores) {
  return base::format("accuracy {}  macro-F1 {}  AUC {}", figure(scores.accuracy), figure(scores.macro_f1),
                      figure(scores.auc));
}

/// Only a share that is exactly 0 or 1 is written as 0% or 100%.
std::string percent(double share) {
  if (share > 0 && share < 0.005) return "under 1%";
  return share < 1 && share >= 0.995 ? "over 99%" : base::format("{:.0f}%", 100 * share);
}

/// Empty unless the stories all have the same label.
std::string single_class_warning(const eval::PartScores& scores, std::string_view part) {
  const auto only = std::ranges::find(scores.classes, scores.count, &metrics::ClassScores::count);
  if (scores.count == 0 || only == scores.classes.end()) return "";
  return base::format(
      "Every {} story has the label \"{}\", so these scores say little: a model that always predicts it would be "
      "right every time.",
      part, scores.class_names[only - scores.classes.begin()]);
}

/// Empty unless the baseline beats the model.
std::string defeat_warning(const eval::RunResult& result, const std::string& name) {
  const eval::PartScores& model = result.reported();
  const eval::PartScores& baseline = result.reported(result.baselines.at(name));
  std::vector<std::string> wins;
  bool could_be_chance = true;
  for (const auto& metric : metrics::kTested) {
    if (!(metric(baseline) > metric(model) + 1e-12)) continue;
    wins.push_back(base::format("{} {} against {}", metric.name, figure(metric(baseline)), figure(metric(model))));
    could_be_chance = could_be_chance && eval::gain_in(baseline.model_gain, metric).p >= 0.05;
  }
  if (wins.empty()) return "";
  const eval::Gain gain = eval::gain_in(baseline.gain_over_largest_class, metrics::kAccuracy);
  const bool dates_tell = name == "nearest_in_time" && gain.value > 0 && gain.p < 0.05;
  return base::format("The baseline \"{}\" beats this model on the {} stories: {}{}.{}", baseline_name(name),
                      result.reported_name(), base::join(wins, ", "), could_be_chance ? ", which could be chance" : "",
                      dates_tell ? " Check whether dates give the labels away." : "");
}

std::string listed(const eval::Audit::Tally& tally) {
  std::vector<std::string> items;
  for (const auto& [name, count] : tally) items.push_back(base::format("{} {}", name, count));
  return items.empty() ? "none" : base::join(items, ", ");
}

}  // namespace

std::string baseline_name(std::string key) {
  std::ranges::replace(key, '_', ' ');
  return key;
}

std::vector<std::string> protocol_lines(const std::optional<eval::Protocol>& protocol) {
  if (!protocol) return {};
  std::vector lines{base::format("Protocol: {}.", protocol->description)};
  const auto& source = protocol->events_inferred_from;
  if (source) {
    lines.push_back(base::format(
        "{} stories name no event, so they were put in groups inferred from {}", protocol->stories_without_event,
        source == "text" ? "text alone: they have no times, and without them part of an event may "
                           "be missed, which makes scores too high."
                         : "text and time."));
  }
  if (std::isnan(protocol->test_event_in_training)) return lines;
  const char* group = !source                                  ? "event"
                      : protocol->groups.starts_with("events") ? "event or inferred group"
                                                               : "inferred group";
  lines.push_back(base::format("Of the test stories, {} have their {} in training, and {} their text. The graph {}.",
                               percent(protocol->test_event_in_training), group,
                               percent(protocol->test_text_in_training),
                               protocol->graph_saw_test_stories ? "saw them" : "did not see them"));
  if (protocol->leaks()) lines.emplace_back("That is a leak: expect lower scores on new events.");
  if (protocol->given_split_set_aside)
    lines.emplace_back("The corpus's own split was set aside; split.kind=given follows it.");
  return lines;
}

std::string few_units_caveat(int64_t units, const std::string& noun) {
  if (units >= 20) return "";
  std::string rough = " So few make the intervals rough.";
  const double least = metrics::least_p(static_cast<int32_t>(units));
  if (least < 0.01) return rough;
  return base::format("{} With {} {}, the least possible p is {}{}.", rough, units, noun, base::format_number(least),
                      least > 0.05 ? ", so no difference can be significant" : "");
}

std::vector<std::string> warnings(const eval::RunResult& result) {
  std::vector sentences{single_class_warning(result.reported(), result.reported_name())};
  for (const auto& baseline : result.baselines) sentences.push_back(defeat_warning(result, baseline.first));
  std::erase(sentences, "");
  return sentences;
}

std::string summary(const eval::RunResult& result) {
  if (!result.has_scores()) {
    if (result.timing.walk_steps.value_or(0) == 0)
      return base::format("embedded in {:.3f} s, with no walks\n", result.timing.fit_seconds);
    return base::format("{} walk steps in {:.3f} s\n", result.timing.walk_steps.value_or(0),
                        result.timing.embed_seconds.value_or(0));
  }
  std::string text;
  for (const auto& [name, part] : {std::pair("validation", &result.validation), {"test", &result.test}}) {
    if (part->count > 0) text += base::format("{:<10}  {}  ({} stories)\n", name, line_of(*part), part->count);
  }
  const eval::PartScores& own = result.reported();
  if (const std::string accuracy = Cell::estimate(own.estimate(metrics::kAccuracy)).aside; !accuracy.empty()) {
    text += base::format("  95% intervals over {} {}: accuracy {}, macro-F1 {}\n", own.intervals->units,
                         own.intervals->over, accuracy, Cell::estimate(own.estimate(metrics::kMacroF1)).aside);
  }
  if (const auto& mean = own.event_mean; own.intervals && mean && mean->events > 1) {
    text += base::format("  mean of the {} {}, each counted once: accuracy {}, macro-F1 {}\n", mean->events,
                         own.intervals->over, figure(mean->accuracy), figure(mean->macro_f1));
  }
  if (own.count > 0 && !result.baselines.empty()) {
    text += base::format("baselines on the same {} stories\n", result.reported_name());
    for (const auto& [name, baseline] : result.baselines)
      text += base::format("  {:<15}  {}\n", baseline_name(name), line_of(result.reported(baseline)));
  }
  for (const std::string& sentence : protocol_lines(result.protocol)) text += sentence + "\n";
  for (const std::string& sentence : warnings(result)) text += sentence + "\n";
  return text;
}

std::string summary(const eval::DetectionCurve& curve) {
  constexpr std::string_view kLine = "{:<8} {:>8} {:>10} {:>9} {:>9} {:>9} {:>6}\n";
  std::string text = base::format(kLine, "cutoff", "stories", "posts", "replies", "accuracy", "macro-F1", "AUC");
  for (const auto& [cutoff, posts, replies, stories_without_posts, test] : curve.points) {
    text += base::format(kLine, cutoff ? base::format_duration(*cutoff) : "none", test.count, posts, replies,
                         figure(test.accuracy), figure(test.macro_f1), figure(test.auc));
  }
  std::vector<std::string> lines = protocol_lines(curve.protocol);
  lines.insert(lines.end(), {curve.note, single_class_warning(curve.points.back().test, "test")});
  for (const std::string& line : lines) text += line.empty() ? "" : line + "\n";
  return text;
}

std::string summary(const eval::Audit& audit) {
  std::string text;
  const auto line = [&](const char* name, const auto& value) { text += base::format("{:<12}{}\n", name, value); };
  line("stories", audit.counts.stories);
  line("labels", listed(audit.labels));
  line("unlabelled", audit.unlabelled);
  line("split", listed(audit.splits));
  line("events", audit.events);
  line("posts", base::format("{} ({}; {} with no time)", audit.counts.posts, listed(audit.kinds), audit.untimed_posts));
  line("users", audit.counts.users);
  line("follows", audit.counts.follows);
  line("mentions", audit.counts.mentions);
  for (const eval::Warning& warning : audit.warnings) text += base::format("warning: {}\n", warning.message);
  return text;
}

std::string summary(const std::optional<eval::TrackRecord>& record) {
  if (!record) return "The model's test scores are not known, since its run's metrics.json is not at hand.\n";
  const auto& [test, baselines, protocol] = *record;
  if (test.count == 0) return "This model was never tested, so its accuracy is not known.\n";
  const auto scores = [](const eval::BriefScores& of) {
    return base::format("accuracy {} and macro-F1 {}", figure(of.accuracy), figure(of.macro_f1));
  };
  std::string text = base::format("On {} test stories{} this model had {}.\n", test.count,
                                  protocol ? " (" + protocol->description + ")" : "", scores(test));
  const auto best = std::ranges::max_element(baselines, {}, [](const auto& named) { return named.second.accuracy; });
  if (best != baselines.end())
    text += base::format("Its best baseline, \"{}\", had {}.\n", baseline_name(best->first), scores(best->second));
  if (protocol && protocol->leaks()) text += "That test leaked: expect lower scores on new events.\n";
  return text;
}

}  // namespace hearsay::report
