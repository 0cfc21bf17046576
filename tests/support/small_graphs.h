#pragma once

#include <algorithm>
#include <vector>

#include "graph/walk_graph.h"

namespace hearsay {

inline graph::Metapath spread_path() { return graph::Metapath::parse("user -spread- story -spread- user"); }

inline graph::Csr csr_of(const std::vector<std::vector<graph::Edge>>& lists) {
  graph::Csr csr;
  for (const auto& edges : lists) {
    csr.edges.insert(csr.edges.end(), edges.begin(), edges.end());
    csr.close();
  }
  return csr;
}

/// From each story's edges. The users' nodes follow the stories'.
inline graph::Graph graph_of(const std::vector<std::vector<graph::Edge>>& spreaders, int users) {
  return {.spreaders = csr_of(spreaders), .is_held_out = std::vector(spreaders.size(), false), .user_nodes = users};
}

/// As in real data, a few edges weigh far more than the rest.
inline graph::Graph random_graph(int stories, int users, uint64_t seed) {
  base::Random random(seed, base::Purpose::kSynth);
  std::vector<std::vector<graph::Edge>> spreaders(stories);
  for (auto& edges : spreaders) {
    for (graph::Node user = stories; user < stories + users; ++user) {
      if (random.below(4) == 0) edges.push_back({user, 1 / static_cast<float>(1 + random.below(30))});
    }
  }
  return graph_of(spreaders, users);
}

}  // namespace hearsay
