#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>

#include "run/predictions.h"

namespace hearsay::run {

/// The scores of one part and their intervals, as metrics.json has them.
nlohmann::ordered_json describe(const Predictions& predictions, corpus::Part part);

/// All the scores of metrics.json.
nlohmann::ordered_json assess(const Predictions& predictions, const std::vector<Predictions>& folds,
                              const std::map<std::string, Predictions>& baselines);

}  // namespace hearsay::run
