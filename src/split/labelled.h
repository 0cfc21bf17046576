#pragma once

#include <vector>

#include "corpus/corpus.h"
#include "split/settings.h"

namespace hearsay::split {

/// Reads every story, applies `split.merge` and `split.require` to its label, and sets its time to Thread::origin(). It
/// ignores the cutoff, so that every cutoff gives the same stories and the same split.
std::vector<corpus::Story> read_labelled(const corpus::Corpus& corpus, const Settings& settings);

}  // namespace hearsay::split
