#pragma once

#include <string>

#include "run/settings.h"

namespace hearsay::run {

// Each of these is collective. It begins the run in `settings.out`, resumes it, or finds it finished, and returns a
// summary on rank 0.

/// Embeds if the model needs it, trains and scores. With folds but no fold, does so for each, and pools the results.
std::string train(const Settings& settings, const dist::Group& group);
/// MetaPath2Vec alone.
std::string embed(const Settings& settings, const dist::Group& group);

}  // namespace hearsay::run
