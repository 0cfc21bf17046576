#include "report/results.h"

#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "metrics/bootstrap.h"

namespace hearsay::report {
namespace {

std::string figure(const Json& part, const std::string& key) { return Cell::number(number_at(part, {key})).text; }

std::string line_of(const Json& part) {
  return base::format("accuracy {}  macro-F1 {}  AUC {}", figure(part, "accuracy"), figure(part, "macro_f1"),
                      figure(part, "auc"));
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
                                     name == "nearest_in_time" ? " Check whether dates give the labels away." : ""));
  }
  return sentences;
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
  if (number_at(own, {"count"}) > 0 && metrics.contains("baselines")) {
    text += base::format("baselines on the same {} stories\n", part);
    for (const auto& [name, baseline] : metrics["baselines"].items()) {
      text += base::format("  {:<15}  {}\n", spoken(name), line_of(at(baseline, {part})));
    }
  }
  for (const std::string& sentence : defeats(metrics)) text += sentence + "\n";
  return text;
}

}  // namespace hearsay::report
