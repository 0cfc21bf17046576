#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dist/group.h"
#include "sources/import.h"

namespace hearsay::run {

struct PredictOptions {
  std::string run;
  /// A corpus, or whatever `import` reads.
  std::string input;
  /// Empty for none.
  std::string output;
  std::vector<std::string> overrides;
  bool explain = false;
  /// Lists the stories that are likeliest to be of this class, the likeliest first.
  std::string rank_by;
  /// 0 lists them all.
  int64_t top = 0;
  /// How to read an input that is not a corpus.
  sources::ImportOptions reading;
  bool force = false;
};

/// Collective. Labels stories with a saved model, and returns what rank 0 should print.
std::string predict(const PredictOptions& options, const dist::Group& group);

}  // namespace hearsay::run
