#pragma once

#include <span>
#include <vector>

#include "dist/placement.h"
#include "embed/settings.h"
#include "graph/walk_graph.h"

namespace hearsay::embed {

/// How often one walk from each of `starts` visits each row that this rank holds, estimated from a sample of them.
std::vector<float> count_visits(const graph::WalkGraph& walks, std::span<const graph::Node> starts,
                                const dist::Placement& placement, const Settings& settings, int64_t seed);

/// An alias table that draws rows in proportion to their visits to the power of 0.75, as word2vec draws negatives.
std::vector<graph::Slot> negatives_table(std::span<const float> visits);

}  // namespace hearsay::embed
