#pragma once

#include <map>
#include <span>
#include <string>

#include "checkpoint/state_dict.h"
#include "metrics/scores.h"
#include "models/task.h"

namespace hearsay::eval {

/// Each baseline's probabilities for some stories, by its name in metrics.json.
struct Baselines {
  std::map<std::string, metrics::Probabilities> answers;

  /// Collective. Fits each on the task's training stories. They depend on the corpus, the cutoff and the split alone.
  static Baselines fit(const models::Task& task, std::span<const corpus::Row> stories);
  checkpoint::StateDict state_dict() const;
  void load_state_dict(const checkpoint::StateDict& state);
};

checkpoint::StateDict probabilities_state(const metrics::Probabilities& probabilities);
metrics::Probabilities load_probabilities(const checkpoint::StateDict& state);

}  // namespace hearsay::eval
