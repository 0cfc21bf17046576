#pragma once

#include <string>
#include <vector>

#include "eval/comparison.h"
#include "eval/predictions.h"

namespace hearsay::run {

/// A run's folder or another tool's table, and the name of its model if the user gave one.
struct Source {
  /// `PATH` or `NAME=PATH`.
  static Source of(const std::string& argument);

  std::string name;
  std::string path;
};

/// Groups runs that differ only in seeds and folds. If `paired`, refuses models whose test stories differ.
/// `corpus` says where the runs' corpus now lies, if it has moved.
eval::Comparison compare(const std::vector<Source>& sources, bool paired, const std::string& corpus);

/// Reads another tool's table of `id` and `predicted`, or `p_<class>`, or both, and matches it to one of the runs'
/// test sets, which gives the labels. `split` and `label` may be there too.
eval::TestPredictions read_external_predictions(const base::Path& path,
                                                const std::vector<eval::Predictions>& test_sets);

}  // namespace hearsay::run
