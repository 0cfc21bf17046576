#pragma once

#include <memory>
#include <optional>

#include "models/estimator.h"
#include "models/task.h"

namespace hearsay::models::linear {

struct Settings {
  double cost = 1;
  std::optional<int64_t> max_stories;
  bool thin_stories = true;
};

/// A linear SVM on the words of a story and its replies, and on its spreaders. It uses no seed.
std::unique_ptr<Estimator> make(const Task& task, const Settings& settings = {});

}  // namespace hearsay::models::linear
