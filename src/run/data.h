#pragma once

#include <vector>

#include "run/settings.h"

namespace hearsay::run {

/// A cutoff so late that it removes only the posts that have no time.
constexpr base::Duration kTimedPostsOnly = std::chrono::days(36'500);

/// The corpus as of the cutoff. Says what that keeps.
corpus::Corpus open_corpus(const Settings& settings, const dist::Group& group);

/// One split, or one for each fold. Those that the run's folder already holds stand.
std::vector<split::Split> make_splits(const corpus::Corpus& corpus, const Settings& settings);

}  // namespace hearsay::run
