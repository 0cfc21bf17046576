#pragma once

#include <vector>

#include "corpus/corpus.h"
#include "split/settings.h"

namespace hearsay::split {

/// Every story with its text, its label as `split.merge` and `split.require` leave it, and as its time the moment at
/// which it appeared. It looks past the cutoff, so that every deadline has the same stories and the same split.
std::vector<corpus::Story> read_labelled(const corpus::Corpus& corpus, const Settings& settings);

}  // namespace hearsay::split
