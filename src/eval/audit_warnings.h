#pragma once

#include <string>
#include <vector>

#include "corpus/schema.h"

namespace hearsay::eval {

struct Warning {
  /// `duplicates`, `events`, `dates` or `empty_class`.
  std::string kind;
  std::string message;
};

/// What would inflate or break a score on these stories, with their given split.
std::vector<Warning> find_warnings(std::vector<corpus::Story> stories);

}  // namespace hearsay::eval
