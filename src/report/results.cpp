#include "report/results.h"

#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "metrics/bootstrap.h"
#include "metrics/permutation.h"

namespace hearsay::report {
namespace {

std::string figure(const Json& part, const std::string& key) { return Cell::number(number_at(part, {key})).text; }

std::string line_of(const Json& part) {
  return base::format("accuracy {}  macro-F1 {}  AUC {}", figure(part, "accuracy"), figure(part, "macro_f1"),
                      figure(part, "auc"));
}

/// A share that is neither 0 nor 1 never rounds to them.
std::string percent(double share) {
  if (share > 0 && share < 0.005) return "under 1%";
  return share < 1 && share >= 0.995 ? "over 99%" : base::format("{:.0f}%", 100 * share);
}

bool beats_largest_class(const Json& baseline) {
  const Json& gain = at(baseline, {"test", "gain_over_largest_class", "accuracy"});
  return number_at(gain, {"gain"}) > 0 && number_at(gain, {"p"}) < 0.05;
}

}  // namespace

const Json& at(const Json& json, Keys keys) {
  static const Json missing;
  const Json* found = &json;
  for (const std::string_view key : keys) found = found->contains(key) ? &found->at(key) : &missing;
  return *found;
}

double number_at(const Json& json, Keys keys) {
  const Json& value = at(json, keys);
  return value.is_number() ? value.get<double>() : kAbsent;
}

Point score_at(double x, const Json& part, Keys keys) {
  const Json& interval = at(at(part, {"intervals"}), keys);
  if (!interval.is_array()) return {x, number_at(part, keys)};
  return {x, number_at(part, keys), number_at(interval.at(0), {}), number_at(interval.at(1), {})};
}

Cell score_cell(const Json& part, Keys keys) {
  const Point score = score_at(0, part, keys);
  return Cell::number(score.y).between(score.low, score.high);
}

Point mean_at(double x, const std::vector<double>& values) {
  const auto [mean, deviation] = metrics::Spread::of(values);
  return {x, mean, mean - deviation, mean + deviation};
}

std::string judged_part(const Json& metrics) {
  return number_at(metrics, {"test", "count"}) > 0 ? "test" : "validation";
}

std::string spoken(std::string key) {
  std::ranges::replace(key, '_', ' ');
  return key;
}

bool leaks(const Json& protocol) {
  return number_at(protocol, {"test_event_in_training"}) >= 0.05 || at(protocol, {"graph_saw_test_stories"}) == true;
}

std::vector<std::string> protocol_lines(const Json& protocol) {
  if (protocol.is_null()) return {};
  std::vector lines{base::format("Protocol: {}.", protocol.value("description", ""))};
  const Json& source = at(protocol, {"events_inferred_from"});
  if (source.is_string()) {
    lines.push_back(base::format("{} stories name no event, so they were put in groups inferred from {}",
                                 at(protocol, {"stories_without_event"}).dump(),
                                 source == "text"
                                     ? "text alone: they have no times, and without them part of an event may "
                                       "be missed, which makes scores too high."
                                     : "text and time."));
  }
  const double events = number_at(protocol, {"test_event_in_training"});
  if (std::isnan(events)) return lines;
  lines.push_back(base::format("Of the test stories, {} have their {} in training, and {} their text. The graph {}.",
                               percent(events),
                               !source.is_string()                                  ? "event"
                               : protocol.value("groups", "").starts_with("events") ? "event or inferred group"
                                                                                    : "inferred group",
                               percent(number_at(protocol, {"test_text_in_training"})),
                               at(protocol, {"graph_saw_test_stories"}) == true ? "saw them" : "did not see them"));
  if (leaks(protocol)) lines.emplace_back("That is a leak: expect lower scores on new events.");
  if (at(protocol, {"given_split_set_aside"}) == true)
    lines.emplace_back("The corpus's own split was set aside; split.kind=given follows it.");
  return lines;
}

std::string limits_of_few(int64_t units, const std::string& noun) {
  if (units >= 20) return "";
  std::string rough = " So few make the intervals rough.";
  const double least = metrics::least_p(static_cast<int32_t>(units));
  if (least < 0.01) return rough;
  return base::format("{} With {} {}, the least possible p is {}{}.", rough, units, noun, base::format_number(least),
                      least > 0.05 ? ", so no difference can be significant" : "");
}

std::vector<std::string> defeats(const Json& metrics) {
  const std::string part = judged_part(metrics);
  std::vector<std::string> sentences;
  for (const auto& [name, baseline] : at(metrics, {"baselines"}).items()) {
    std::vector<std::string> wins;
    bool could_be_chance = true;
    for (const auto& [key, word] : {std::pair("accuracy", "accuracy"), std::pair("macro_f1", "macro-F1")}) {
      if (!(number_at(baseline, {part, key}) > number_at(metrics, {part, key}) + 1e-12)) continue;
      wins.push_back(base::format("{} {} against {}", word, figure(baseline[part], key), figure(metrics[part], key)));
      could_be_chance = could_be_chance && number_at(baseline, {part, "model_gain", key, "p"}) >= 0.05;
    }
    if (wins.empty()) continue;
    sentences.push_back(base::format("The baseline \"{}\" beats this model on the {} stories: {}{}.{}", spoken(name),
                                     part, base::join(wins, ", "), could_be_chance ? ", which could be chance" : "",
                                     name == "nearest_in_time" && beats_largest_class(baseline)
                                         ? " Check whether dates give the labels away."
                                         : ""));
  }
  return sentences;
}

std::string track_record(const Json& metrics) {
  const Json& test = at(metrics, {"test"});
  if (!(number_at(test, {"count"}) > 0)) return "This model was never tested, so its accuracy is not known.\n";
  const auto scores = [](const Json& part) {
    return base::format("accuracy {} and macro-F1 {}", figure(part, "accuracy"), figure(part, "macro_f1"));
  };
  const Json& protocol = at(metrics, {"protocol"});
  std::string text =
      base::format("On {} test stories{} this model had {}.\n", test["count"].dump(),
                   protocol.is_null() ? "" : " (" + protocol.value("description", "") + ")", scores(test));
  std::pair<std::string, Json> best;
  for (const auto& [name, baseline] : at(metrics, {"baselines"}).items()) {
    const Json& own = at(baseline, {"test"});
    if (best.second.is_null() || number_at(own, {"accuracy"}) > number_at(best.second, {"accuracy"}))
      best = {name, own};
  }
  if (!best.second.is_null())
    text += base::format("Its best baseline, \"{}\", had {}.\n", spoken(best.first), scores(best.second));
  if (leaks(protocol)) text += "That test leaked: expect lower scores on new events.\n";
  return text;
}

std::string summary(const Json& metrics) {
  std::string text;
  for (const char* part : {"validation", "test"}) {
    if (!(number_at(metrics, {part, "count"}) > 0)) continue;
    text += base::format("{:<10}  {}  ({} stories)\n", part, line_of(metrics[part]), metrics[part]["count"].dump());
  }
  const std::string part = judged_part(metrics);
  const Json& own = at(metrics, {part});
  if (const std::string accuracy = score_cell(own, {"accuracy"}).aside; !accuracy.empty()) {
    text += base::format("  95% intervals over {} {}: accuracy {}, macro-F1 {}\n", own["intervals"].at("units").dump(),
                         own["intervals"].at("over").get<std::string>(), accuracy, score_cell(own, {"macro_f1"}).aside);
  }
  if (const Json& mean = at(own, {"event_mean"}); number_at(mean, {"events"}) > 1) {
    text += base::format("  mean of the {} {}, each counted once: accuracy {}, macro-F1 {}\n", mean["events"].dump(),
                         own["intervals"].at("over").get<std::string>(), figure(mean, "accuracy"),
                         figure(mean, "macro_f1"));
  }
  if (number_at(own, {"count"}) > 0 && metrics.contains("baselines")) {
    text += base::format("baselines on the same {} stories\n", part);
    for (const auto& [name, baseline] : metrics["baselines"].items()) {
      text += base::format("  {:<15}  {}\n", spoken(name), line_of(at(baseline, {part})));
    }
  }
  for (const std::string& sentence : protocol_lines(at(metrics, {"protocol"}))) text += sentence + "\n";
  for (const std::string& sentence : defeats(metrics)) text += sentence + "\n";
  return text;
}

}  // namespace hearsay::report
