#pragma once

#include <optional>

#include "embed/stage.h"
#include "models/featuriser.h"
#include "models/mglan/metapaths.h"
#include "models/words.h"

namespace hearsay::models::mglan {

/// Turns a thread into its news graph, whose record holds:
///
/// - `source` and `replies`: word ids, with the replies end to end; and `reply_lengths`.
/// - `nodes` and `weights`: the story's own node, and then its earliest spreaders.
class NewsGraphs : public Featuriser {
 public:
  NewsGraphs(Config config, Task task, Settings shared);

  void fit() override;
  checkpoint::StateDict state_dict() const override;
  void load_state_dict(const checkpoint::StateDict& state) override;

  Record encode(const corpus::Thread& thread, corpus::Row story) const override;
  Record encode_thin(const corpus::Thread& thin, corpus::Row story) const override;
  Encoded encode_unseen(std::span<const corpus::Thread> threads, int workers) const override;
  int64_t cost(const Record& record) const override;

  Batch collate(std::span<const Example> examples) const override;
  bool pad(Batch& batch, PaddedShape& shape) const override;
  /// The words, the nodes, and then one for each of metapaths().
  std::vector<LookupTable> tables() const override;

  std::vector<std::shared_ptr<embed::Stage>> embedding_stages() const;
  /// Those that the corpus allows.
  std::vector<const Metapath*> metapaths() const;

 private:
  void make_node_table(bool for_training);
  void randomise_node_table() const;
  std::vector<std::string_view> texts_of(const corpus::Thread& thread) const;
  Record make_record(const corpus::Thread& thread, graph::Node story, std::span<const graph::Edge> spreaders) const;

  Config config_;
  Task task_;
  Settings shared_;
  std::shared_ptr<const graph::Graph> graph_;
  /// Null in GLAN.
  std::shared_ptr<embed::Embedding> embedding_;
  std::optional<embed::Table> nodes_;
  std::optional<Words> words_;
  std::vector<Metapath> metapaths_;
};

}  // namespace hearsay::models::mglan
