#pragma once

#include <map>
#include <string>

#include "run/folder/folder.h"

namespace hearsay::run {

/// Hashes that tell which runs are the same, and which of their stages are.
struct Fingerprints {
  Fingerprints(const Settings& settings, const Inputs& inputs);

  /// Of all that makes a run what it is.
  std::string run;
  /// For each stage that the run has, as in `embedding-HASH`. It covers every setting and input file that is declared
  /// to affect the stage, so the stage has the same result in all runs that give it the same name.
  std::map<base::Stage, std::string> stages;
};

/// Keeps the run's stages in `folder`, for other runs.
checkpoint::Shared share_stages(const base::Path& folder, const Settings& settings, const Inputs& inputs,
                                const dist::Resources& resources);

}  // namespace hearsay::run
