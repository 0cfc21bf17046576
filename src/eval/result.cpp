#include "eval/result.h"

#include <ranges>

#include "base/text.h"
#include "io/json_file.h"

namespace hearsay::eval {
namespace {

using io::JsonFields;
using metrics::Scores;

/// The object that holds the last of a path of keys.
JsonFields parent_of(JsonFields json, std::span<const std::string> keys) {
  return keys.size() == 1 ? json : parent_of(json.nested(keys[0]), keys.subspan(1));
}

struct CalibrationBin : metrics::Bin {
  void serialise(JsonFields json) { HEARSAY_JSON_KEYS(json, confidence, accuracy, count); }
};

/// The file leaves out the empty bins, so after reading those come last.
void serialise_calibration(JsonFields json, std::span<metrics::Bin> bins) {
  std::vector<CalibrationBin> filled;
  for (const metrics::Bin& bin : bins) {
    if (bin.count > 0) filled.push_back({bin});
  }
  if (json.has("calibration", true)) json("calibration", filled);
  if (json.is_reading()) std::ranges::copy(filled | std::views::take(bins.size()), bins.begin());
}

}  // namespace

void Intervals::serialise(JsonFields json) {
  HEARSAY_JSON_KEYS(json, over, units);
  json.read_keys("classes", class_names);
  low.classes.resize(class_names.size());
  high.classes.resize(class_names.size());
  metrics::for_each_score(class_names, [&](const auto& keys, auto score) {
    auto ends = json.is_reading() ? std::array<double, 2>{NAN, NAN} : std::array{score(low), score(high)};
    if (const JsonFields parent = parent_of(json, keys); parent.has(keys.back(), true)) parent(keys.back(), ends);
    std::tie(score(low), score(high)) = ends;
  });
}

void PartScores::serialise(JsonFields json) {
  json.read_keys("classes", class_names);
  classes.resize(class_names.size());
  metrics::for_each_score(class_names,
                          [&](const auto& keys, auto score) { parent_of(json, keys)(keys.back(), score(*this)); });
  for (auto [name, scores] : std::views::zip(class_names, classes))
    json.nested("classes").nested(name)("count", scores.count);
  HEARSAY_JSON_KEYS(json, count, confusion);
  serialise_calibration(json, calibration);
  HEARSAY_JSON_OPTIONAL_KEYS(json, intervals, event_mean, events, model_gain, gain_over_largest_class);
}

void RunResult::serialise(JsonFields json) {
  if (json.has("test", has_scores())) SplitScores::serialise(json);
  HEARSAY_JSON_OPTIONAL_KEYS(json, folds, baselines, protocol, final_fit, best_epoch);
  HEARSAY_JSON_KEYS(json, timing, version, commit);
  HEARSAY_JSON_OPTIONAL_KEYS(json, software);
  json("corpus_checksum", corpus_checksum);
  HEARSAY_JSON_OPTIONAL_KEYS(json, files);
}

RunResult RunResult::read(const base::Path& path) { return io::read_json_as<RunResult>(path); }
std::string RunResult::json() const { return io::with_checksum(io::to_json(*this)); }

void EpochResult::serialise(JsonFields json) {
  json.by_name("epoch, lr, loss, seconds", false, epoch, rate, loss, seconds);
  const JsonFields validation = json.nested("validation");
  validation("loss", validation_loss);
  validation("accuracy", validation_accuracy);
  validation("macro_f1", validation_macro_f1);
}

std::vector<EpochResult> EpochResult::read_log(const base::Path& path) {
  const std::string log = std::filesystem::exists(path) ? base::read_file(path) : "";
  std::vector<EpochResult> epochs;
  for (const std::string_view line : base::split(log, '\n')) {
    if (!line.empty()) io::reading(path, [&] { epochs.push_back(io::from_json<EpochResult>(io::Json::parse(line))); });
  }
  return epochs;
}

std::string EpochResult::json() const { return io::dump(io::to_json(*this), -1); }

TrackRecord TrackRecord::of(const RunResult& result) {
  const auto brief = [](const Scores& scores) { return BriefScores{scores.count, scores.accuracy, scores.macro_f1}; };
  TrackRecord record{brief(result.test), {}, result.protocol};
  for (const auto& [name, baseline] : result.baselines) record.baselines[name] = brief(baseline.test);
  return record;
}

void TrackRecord::serialise(JsonFields json) {
  json("test", test);
  auto names = baselines | std::views::keys | std::ranges::to<std::vector>();
  json.read_keys("baselines", names);
  for (const std::string& name : names) json.nested("baselines").nested(name)("test", baselines[name]);
  HEARSAY_JSON_OPTIONAL_KEYS(json, protocol);
}

TrackRecord TrackRecord::read(const base::Path& path) { return io::read_json_as<TrackRecord>(path); }
std::string TrackRecord::json() const { return io::with_checksum(io::to_json(*this)); }

void DetectionCurve::Point::serialise(JsonFields json) {
  auto text = cutoff.transform(base::format_duration);
  auto milliseconds = cutoff.transform([](base::Duration duration) { return duration.count(); });
  json("cutoff", text);
  json("milliseconds", milliseconds);
  if (milliseconds) cutoff.emplace(*milliseconds);
  HEARSAY_JSON_KEYS(json, posts, replies, stories_without_posts, test);
}

void DetectionCurve::serialise(JsonFields json) {
  json("note", note);
  is_on_own_corpus = json.has("protocol", is_on_own_corpus);
  if (is_on_own_corpus) json("protocol", protocol);
  json("points", points);
}

DetectionCurve DetectionCurve::read(const base::Path& path) { return io::read_json_as<DetectionCurve>(path); }
std::string DetectionCurve::json() const { return io::with_checksum(io::to_json(*this)); }

}  // namespace hearsay::eval
