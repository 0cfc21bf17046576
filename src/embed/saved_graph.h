#pragma once

#include <string>
#include <vector>

#include "checkpoint/state_dict.h"
#include "graph/graph.h"

namespace hearsay::embed {

/// The graph with its users' ids, so that new stories can be folded in without the training corpus.
checkpoint::StateDict graph_state(const graph::Graph& graph, std::vector<std::string> user_ids);

/// The saved graph, made to resolve the rows of another corpus, whose users have these ids.
graph::Graph load_graph(const checkpoint::StateDict& state, const std::vector<std::string>& ids,
                        const graph::Settings& settings);

}  // namespace hearsay::embed
