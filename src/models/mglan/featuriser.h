#pragma once

#include <optional>
#include <span>

#include "embed/stage.h"
#include "models/batch.h"
#include "models/featuriser.h"
#include "models/mglan/config.h"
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
  std::vector<int32_t> words_in(std::string_view text) const;
  /// `words_of` stands for words_in().
  template <class WordsOf>
  Record make_record(const corpus::Thread& thread, graph::Node story, std::span<const graph::Edge> spreaders,
                     WordsOf words_of) const;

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

/// Packs B stories with R replies and N nodes, where a node is a story or one of its spreaders. Edges that dropout
/// removes are left out here, so they cost nothing later.
///
/// | Tensor                      | Shape                | Holds                                              |
/// |-----------------------------|----------------------|----------------------------------------------------|
/// | source_words, reply_words   | [distinct words]     | ids in the word table                              |
/// | source_tokens, reply_tokens | [B or R, max_tokens] | places among those words, as in Texts              |
/// | story_keys, reply_keys      | [B], [R]             | keys for dropout, as is node_keys of [N]           |
/// | reply_owners, node_owners   | [R], [N]             | the place of the story in the batch                |
/// | slot_taken                  | [B, most replies]    | which slots of the padded attention hold a reply   |
/// | reply_slots                 | [R]                  | places in the flattened slot_taken                 |
/// | nodes, node_weights         | [N], [N, 1]          | ids in the node table, and weights of their edges  |
/// | story_nodes                 | [B]                  | each story's own place among the nodes             |
///
/// In a batch that is not for training, a repeated text is read once: an explanation predicts many copies of a story.
/// Then `reply_texts` gives each reply's row of reply_tokens. Likewise `story_texts` gives each story's row of
/// source_tokens and slot_taken, and reply_owners refers to those rows.
Batch collate(std::span<const Example> examples, const Config& config);

/// Featuriser::pad() for such a batch. A last, dummy story owns all the dummy replies and nodes.
void pad(Batch& batch, PaddedShape& shape);

}  // namespace hearsay::models::mglan
