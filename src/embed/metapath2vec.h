#pragma once

#include <array>
#include <memory>
#include <vector>

#include "base/files.h"
#include "checkpoint/manager.h"
#include "corpus/corpus.h"
#include "embed/embedding.h"
#include "embed/kernel.h"
#include "embed/replicas.h"

namespace hearsay::embed {

/// What the embedding has done so far, over all ranks.
struct Effort {
  int64_t walks = 0;
  int64_t walk_steps = 0;
  double seconds = 0;
};

/// Trains an embedding by weighted MetaPath2Vec. Each rank trains the walks that start at its own nodes, and after each
/// round of walks the ranks merge the rows that they share.
class MetaPath2Vec {
 public:
  /// The learning rate falls to zero over `epochs`. Unless `needs_users`, their vectors may be left at zero.
  MetaPath2Vec(std::shared_ptr<Embedding> embedding, int64_t epochs, bool needs_users = true);

  /// Collective. Starts from a factorisation if the settings say so, trains until that many epochs are done,
  /// and then folds the held-out stories in.
  void train_until(int64_t epochs, const checkpoint::Hook& maybe_checkpoint);
  bool has_trained(int64_t epochs) const { return finished_epochs_ >= epochs; }

  Embedding& embedding() const { return *embedding_; }
  const Effort& effort() const { return effort_; }
  checkpoint::StateDict state_dict() const;
  void load_state_dict(const checkpoint::StateDict& state);

  /// This rank's part of walks [begin, end) of an epoch, which has epoch_walks() on all ranks together.
  Job job(int64_t epoch, int64_t begin, int64_t end) const;
  int64_t epoch_walks() const { return epoch_walks_; }

 private:
  void randomise() const;
  void start_from_factorisation();
  void choose_starts();
  void choose_negatives();
  void place_job();
  int64_t round_walks() const;
  /// Returns the nodes that this rank visited.
  int64_t train_round(int64_t epoch, int64_t begin, int64_t end);

  std::shared_ptr<Embedding> embedding_;
  const Settings& settings_ = embedding_->settings;
  const dist::Resources& resources_ = embedding_->resources;
  const graph::WalkGraph& walks_ = embedding_->walks;
  const Table& input_ = embedding_->vectors;
  int64_t epochs_;
  bool needs_users_;
  std::array<Replicas, 2> replicas_{Replicas(input_), Replicas(embedding_->contexts)};

  std::vector<graph::Node> starts_;
  int64_t all_starts_ = 0;
  int64_t epoch_walks_ = 0;
  std::vector<graph::Slot> negatives_;
  /// By shared row: how often this rank visits it, in one walk from each of its starts.
  std::vector<float> shared_visits_;
  /// The fields that all jobs have in common, and the device's copies of the arrays to which they point.
  Job job_{};
  std::vector<at::Tensor> on_device_;

  Effort effort_;
  int64_t finished_epochs_ = -1;
};

/// Collective. Writes the id and vector of every story, and of every user in the graph unless `embed.export` leaves
/// them out. Rows pass through rank 0 a block at a time.
void export_vectors(const base::Path& path, const MetaPath2Vec& trainer, const corpus::Corpus& corpus);

}  // namespace hearsay::embed
