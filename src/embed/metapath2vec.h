#pragma once

#include <array>
#include <vector>

#include "checkpoint/manager.h"
#include "dist/resources.h"
#include "embed/partition.h"
#include "embed/replicas.h"
#include "embed/rule.h"
#include "embed/settings.h"
#include "graph/walk_graph.h"

namespace hearsay::embed {

/// What the embedding has done so far, over all ranks.
struct Effort {
  int64_t walks = 0;
  int64_t walk_steps = 0;
  double seconds = 0;
};

/// Weighted MetaPath2Vec. Each rank trains the walks that start at its own nodes, and after each round of walks
/// the ranks merge the rows that they share.
class MetaPath2Vec {
 public:
  /// The graph must outlive it. The learning rate falls over `epochs`.
  MetaPath2Vec(const graph::Graph& graph, Settings settings, int64_t epochs, int64_t seed,
               const dist::Resources& resources);

  /// What the fullest rank needs, with `extra_tables` more of the same shape.
  static int64_t bytes_needed(const graph::Graph& graph, int64_t dimensions, int extra_tables, int ranks);

  /// Collective. Trains until that many epochs are done, then folds the guests in. Does nothing if that is so already.
  void train_until(int64_t epochs, const checkpoint::Hook& maybe_checkpoint);
  bool has_trained(int64_t epochs) const { return finished_epochs_ >= epochs; }

  /// Collective. Two rows on the CPU for each story with these edges: its own, and that of its newcomers.
  at::Tensor fold_in(std::span<const std::vector<graph::Edge>> guests);
  /// Collective. Replaces the vectors of the guests, or else of all other stories, with folded-in ones.
  void settle(bool guests);

  /// The result. A node with no edge has the zero vector.
  const Table& vectors() const { return input_; }
  const Table& contexts() const { return context_; }
  const graph::Graph& graph() const { return graph_; }
  const Effort& effort() const { return effort_; }
  void persist(checkpoint::Archive& archive, const std::string& name = "embed");

  /// This rank's part of walks [begin, end) of an epoch, which has epoch_walks() on all ranks together.
  Job job(int64_t epoch, int64_t begin, int64_t end) const;
  int64_t epoch_walks() const { return epoch_walks_; }

 private:
  MetaPath2Vec(const graph::Graph& graph, const Partition& partition, Settings settings, int64_t epochs, int64_t seed,
               dist::Resources resources);

  void choose_starts(const Partition& partition);
  std::vector<graph::Edge> count_visits(std::span<const graph::Node> starts, const dist::Placement& placement) const;
  void choose_negatives();
  void place_job();
  int64_t round_walks() const;
  /// Returns the nodes that this rank visited.
  int64_t train_round(int64_t epoch, int64_t begin, int64_t end);
  std::vector<graph::Node> sample_negatives() const;

  const graph::Graph& graph_;
  Settings settings_;
  int64_t epochs_;
  int64_t seed_;
  dist::Resources resources_;
  graph::WalkGraph walks_;
  Table input_;
  Table context_;
  std::array<Replicas, 2> replicas_;
  std::vector<graph::Node> starts_;
  int64_t all_starts_ = 0;
  int64_t epoch_walks_ = 0;
  std::vector<graph::Slot> negatives_;
  /// What guests are fitted against, whatever the number of ranks.
  std::vector<graph::Node> guests_negatives_;
  /// By shared row: how often this rank visits it, in one walk from each of its starts.
  std::vector<float> shared_visits_;
  /// All of a job that does not change, and the device's copies of its arrays.
  Job job_{};
  std::vector<at::Tensor> on_device_;
  Effort effort_;
  int64_t finished_epochs_ = -1;
};

}  // namespace hearsay::embed
