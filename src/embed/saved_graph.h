#pragma once

#include <string>
#include <vector>

#include "checkpoint/state_dict.h"
#include "graph/graph.h"

namespace hearsay::embed {

/// Saves the graph with its users' ids, so that new stories can be folded in without the corpus. Rank 0 alone calls it.
void save_graph(checkpoint::Archive& archive, const std::string& name, const graph::Graph& graph,
                std::vector<std::string> user_ids);

/// The saved graph, made to resolve the rows of another corpus, whose users have these ids.
graph::Graph load_graph(checkpoint::Archive& archive, const std::string& name, const std::vector<std::string>& ids,
                        const graph::Settings& settings);

}  // namespace hearsay::embed
