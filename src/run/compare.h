#pragma once

#include <string>
#include <vector>

#include "eval/comparison.h"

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

}  // namespace hearsay::run
