#pragma once

#include "base/files.h"
#include "corpus/corpus.h"
#include "embed/metapath2vec.h"

namespace hearsay::embed {

/// Collective. Writes the id and vector of every story, and of every user in the graph. Rows pass through rank 0 a
/// block at a time.
void export_vectors(const base::Path& path, const MetaPath2Vec& trainer, const corpus::Corpus& corpus);

}  // namespace hearsay::embed
