#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/schema.h"
#include "corpus/people.h"
#include "split/grouping.h"

namespace hearsay::split {

enum class Kind { kGiven, kRandom, kEvent, kTime, kTimeByClass };
inline const std::vector<std::string> kKindNames{"given", "random", "event", "time", "time_by_class"};

struct Settings {
  /// The value of `folds` that means leave-one-event-out.
  static constexpr int64_t kFoldPerEvent = -1;
  static constexpr int64_t kDefaultFolds = 5;
  static constexpr double kDefaultTest = 0.15;

  Kind kind = Kind::kEvent;
  int64_t seed = 0;
  double validation = 0.1;
  // In these two, nullopt means `auto`.
  std::optional<double> test;
  std::optional<int64_t> folds;
  std::optional<int64_t> fold;
  GroupMethod groups = GroupMethod::kInferred;
  std::string at;
  std::string file;
  std::map<std::string, std::string> merge;
  std::vector<corpus::Ingredient> require;

  void declare(base::Schema& schema);

  /// The kind that applies: `file`, `at` and `folds=events` override `kind`.
  Kind effective_kind() const;
  /// Returns 0 for a single split.
  int64_t effective_folds() const;
  double test_share() const { return test.value_or(kDefaultTest); }
  /// The label after `merge` has renamed it.
  const std::string& merged(const std::string& label) const;
};

}  // namespace hearsay::split
