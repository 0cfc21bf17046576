#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dist/group.h"
#include "eval/result.h"
#include "report/listing.h"
#include "sources/import.h"

namespace hearsay::run {

struct PredictOptions {
  std::string run;
  /// A corpus, or whatever `import` reads.
  std::string input;
  /// The CSV file to write, if any.
  std::string output;
  std::vector<std::string> overrides;
  bool explain = false;
  /// Lists the stories that are likeliest to be of this class, the likeliest first.
  std::string rank_by;
  /// How many of those stories to list. 0 lists them all.
  int64_t top = 0;
  /// How to read an input that is not a corpus.
  sources::ImportOptions reading;
  bool force = false;
};

struct PredictResult {
  report::Listing listing;
  /// Empty if the model was copied without its scores.
  std::optional<eval::TrackRecord> track_record;
};

/// Collective. Labels stories with a saved model. Rank 0 writes the output file, and only its result is complete.
PredictResult predict(const PredictOptions& options, const dist::Group& group);

}  // namespace hearsay::run
