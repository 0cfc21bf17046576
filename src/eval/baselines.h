#pragma once

#include <map>
#include <span>
#include <string>

#include "checkpoint/state_dict.h"
#include "metrics/scores.h"
#include "models/task.h"

namespace hearsay::eval {

/// What each simple rule says of some stories, by the rule's name in metrics.json.
struct Baselines {
  std::map<std::string, metrics::Probabilities> answers;

  /// Collective. Fits each on the task's training stories. They depend on the corpus, the cutoff and the split alone.
  static Baselines fit(const models::Task& task, std::span<const corpus::Row> stories);
  void persist(checkpoint::Archive& archive);
};

}  // namespace hearsay::eval
