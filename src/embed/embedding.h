#pragma once

#include <memory>
#include <span>
#include <vector>

#include "dist/placement.h"
#include "dist/resources.h"
#include "embed/partition.h"
#include "embed/settings.h"
#include "embed/table.h"
#include "graph/walk_graph.h"

namespace hearsay::embed {

struct Projection;

/// A vector for each node of a graph, with all that it takes to fold new stories in. MetaPath2Vec trains it.
class Embedding {
 public:
  /// Both tables start at zero.
  Embedding(std::shared_ptr<const graph::Graph> graph, Settings settings, int64_t seed, dist::Resources resources);
  /// What the fullest rank needs, with `extra_tables` more of the same shape.
  static int64_t bytes_needed(const graph::Graph& graph, int64_t dimensions, int extra_tables, int ranks);

  /// Collective: each rank passes the edges of its own held-out stories. Finds two rows on the CPU for each, one for
  /// the story and one for its unseen users, which depend on its own edges alone. Both are zero if it has no known
  /// user, and the second if it has no unseen user.
  at::Tensor fold_in(std::span<const std::vector<graph::Edge>> held_out);
  /// Collective. Replaces the vectors of the graph's held-out stories, or else of all its others, with folded-in ones.
  void fold_in_stories(bool held_out);

  checkpoint::StateDict state_dict() const;
  void load_state_dict(const checkpoint::StateDict& state);

  const std::shared_ptr<const graph::Graph> graph;
  const Settings settings;
  const int64_t seed;
  const dist::Resources resources;
  const graph::WalkGraph walks;
  const Partition partition;
  /// Skip-gram's input table, which is the result. A node with no edge has the zero vector.
  const Table vectors;
  const Table contexts;
  /// Set while the vectors are those of a factorisation between stories, which no walk has moved.
  std::shared_ptr<const Projection> projection;

 private:
  /// Does fold_in() without a projection, by the skip-gram objective on short walks from each story into the graph.
  at::Tensor fit_rows(std::span<const std::vector<graph::Edge>> held_out);
  std::vector<graph::Node> sample_negatives() const;

  /// All held-out nodes share these negative samples.
  std::vector<graph::Node> negatives_;
};

/// Collective. The graph that these settings embed, with any `extras` besides those of their metapaths.
graph::Graph graph_for(const Settings& settings, const corpus::Corpus& corpus, std::span<const corpus::Part> parts,
                       const graph::Settings& graph_settings, const dist::Group& group, graph::Extras extras = {});

/// How often one walk from each of `starts` visits each row that this rank holds, estimated from a sample of them.
std::vector<float> count_visits(const graph::WalkGraph& walks, std::span<const graph::Node> starts,
                                const dist::Placement& placement, const Settings& settings, int64_t seed);

/// An alias table that draws rows in proportion to their visits to the power of 0.75, as word2vec draws negatives.
std::vector<graph::Slot> negatives_table(std::span<const float> visits);

}  // namespace hearsay::embed
