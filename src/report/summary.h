#pragma once

#include <string>
#include <vector>

#include "eval/audit.h"
#include "eval/result.h"

/// Results in plain sentences and lines, for the terminal and for the pages.
namespace hearsay::report {

/// "nearest in time" for nearest_in_time.
std::string baseline_name(std::string key);
/// Sentences that say what the scores measure.
std::vector<std::string> protocol_lines(const std::optional<eval::Protocol>& protocol);
/// If there are few units to resample, a space and then sentences on what so few cannot show.
std::string few_units_caveat(int64_t units, const std::string& noun);
/// A sentence if the scored stories are all of one class, and one for each baseline that beats the model.
std::vector<std::string> warnings(const eval::RunResult& result);

std::string summary(const eval::RunResult& result);
std::string summary(const eval::DetectionCurve& curve);
std::string summary(const eval::Audit& audit);
/// The model's test score beside its best baseline's, for someone who is about to use it.
std::string summary(const std::optional<eval::TrackRecord>& record);

}  // namespace hearsay::report
