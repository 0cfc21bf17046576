#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "report/plot.h"

/// Reads metrics.json, in which an older run lacks some keys and an undefined score is null.
namespace hearsay::report {

using Json = nlohmann::ordered_json;
using Keys = std::initializer_list<std::string_view>;

/// Null where any of the keys is missing.
const Json& at(const Json& json, Keys keys);
/// NaN unless that is a number.
double number_at(const Json& json, Keys keys);

struct Score {
  const char* key;
  const char* name;
};
constexpr Score kAccuracy{"accuracy", "Accuracy"};
constexpr Score kMacroF1{"macro_f1", "Macro-F1"};
constexpr Score kAuc{"auc", "ROC AUC"};
constexpr Score kAveragePrecision{"average_precision", "Average precision"};

/// A score of `part`, such as metrics.json's `test`, with its interval as the whisker.
Point score_at(double x, const Json& part, Keys keys);
/// The same, with its interval as the aside.
Cell score_cell(const Json& part, Keys keys);
/// The mean of the values, with their standard deviation as the whisker.
Point mean_at(double x, const std::vector<double>& values);

/// The part that a run is judged by: `test`, or `validation` if nothing was tested.
std::string judged_part(const Json& metrics);
/// "nearest in time" for nearest_in_time.
std::string spoken(std::string key);
/// Sentences that say what the scores measure, from metrics.json's `protocol`. None if that is null.
std::vector<std::string> protocol_lines(const Json& protocol);
/// Whether the test stories are so like the training ones that the scores say little about new events.
bool leaks(const Json& protocol);
/// With few units, a space and sentences on what they cannot show.
std::string limits_of_few(int64_t units, const std::string& noun);
/// A sentence for each baseline that beats the model.
std::vector<std::string> defeats(const Json& metrics);
/// The test score beside the best baseline's, and what they measure, for someone who is about to use the model.
std::string track_record(const Json& metrics);
/// The scores and the baselines, for a terminal.
std::string summary(const Json& metrics);

}  // namespace hearsay::report
