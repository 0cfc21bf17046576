#pragma once

#include <functional>
#include <span>

#include "corpus/corpus.h"

namespace hearsay::corpus {

/// Reads the threads of some rows, which are in rising order. Calls `visit(first, threads)` for blocks of bounded size,
/// where `first` is the place in `rows` of the block's first thread.
void scan_rows(const Corpus& corpus, std::span<const Row> rows,
               const std::function<void(size_t, std::vector<Thread>&)>& visit);

}  // namespace hearsay::corpus
