#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>

#include "run/settings.h"

namespace hearsay::run {

/// What a run's scores measure, as `protocol` in metrics.json has it. There is a split for each fold.
nlohmann::ordered_json describe_protocol(const Settings& settings, std::span<const split::Split> splits);

}  // namespace hearsay::run
