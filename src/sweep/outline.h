#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "io/json_keys.h"
#include "sweep/settings.h"

namespace hearsay::sweep {

/// One combination of settings. Its score is the mean over its trials, which differ in their seeds or folds.
struct Candidate {
  /// For each of the outline's keys; empty if that key does not apply.
  std::vector<std::string> values;
  /// A candidate is ranked only against those with the same contest, such as `corpus=a.h5`.
  std::string contest;
  std::vector<std::string> trials;

  void serialise(auto json) { HEARSAY_JSON_KEYS(json, contest, trials, values); }
};

/// What a sweep compares. Its folder keeps this, so that results can be read without the grid file.
struct Outline {
  std::string grid;
  Metric metric = metrics::kMacroF1;
  // The grid's keys that tell candidates apart, and those that a candidate's score is averaged over.
  std::vector<std::string> keys;
  std::vector<std::string> averaged;
  std::vector<Candidate> candidates;

  static Outline read(const base::Path& folder);
  void write(const base::Path& folder) const;
  void serialise(io::JsonFields json);

  /// `key=value key=value`.
  std::string describe(const Candidate& candidate) const;
};

bool is_sweep_folder(const base::Path& folder);

}  // namespace hearsay::sweep
