#pragma once

#include <string>
#include <vector>

#include "report/plot.h"
#include "sweep/standings.h"

namespace hearsay::sweep {

/// How the validation score goes with one key, over all values of the others.
struct Effect {
  std::string key;
  /// The values, or ranges of values, with the best and the worst mean score.
  std::string best;
  std::string worst;
  double difference = 0;
  report::Plot plot;
};

/// Of each key that has scores for two values or more; the largest first.
std::vector<Effect> effects(const Outline& outline, const std::vector<Standing>& standings);

}  // namespace hearsay::sweep
