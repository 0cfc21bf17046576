#pragma once

#include <map>
#include <string>

#include "checkpoint/shared.h"
#include "run/folder/folder.h"

namespace hearsay::run {

/// A hash of all that makes a run what it is. `resolved` is from Settings::resolved().
std::string fingerprint(const base::Document& resolved, const Inputs& inputs);

/// Names each stage that the run has, as in `embedding-HASH`. The stage has the same result in all runs that give it
/// the same name.
std::map<checkpoint::Stage, std::string> name_stages(const base::Document& resolved, const Inputs& inputs);

/// Keeps the run's stages in `folder`, for other runs.
checkpoint::Shared share_stages(const base::Path& folder, const Settings& settings, const Inputs& inputs,
                                const dist::Resources& resources);

}  // namespace hearsay::run
