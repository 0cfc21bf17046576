#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "sweep/settings.h"

namespace hearsay::sweep {

/// Settings that are compared with others, by the mean of their trials.
struct Candidate {
  /// For each of the outline's keys; empty if that key does not apply.
  std::vector<std::string> values;
  /// It is ranked among those with the same, such as `corpus=a.h5`.
  std::string contest;
  std::vector<std::string> trials;
};

/// What a sweep compares. Its folder keeps this, so that results can be read without the grid file.
struct Outline {
  std::string grid;
  Metric metric = Metric::kMacroF1;
  /// Those of the grid's keys that are not averaged over, and those that are.
  std::vector<std::string> keys;
  std::vector<std::string> averaged;
  std::vector<Candidate> candidates;

  static Outline read(const base::Path& folder);
  /// Refuses a folder that holds something else.
  void write(const base::Path& folder) const;

  /// `key=value key=value`.
  std::string describe(const Candidate& candidate) const;
};

bool is_sweep_folder(const base::Path& folder);

}  // namespace hearsay::sweep
