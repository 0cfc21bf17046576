#pragma once

#include <span>
#include <string>
#include <vector>

#include "checkpoint/state_dict.h"
#include "corpus/schema.h"
#include "embed/table.h"
#include "models/batch.h"

namespace hearsay::models {

/// An embedding table that is too large to be a network's parameter. Its rows may be spread over ranks, and a step
/// moves and updates only those that it looks up.
struct LookupTable {
  std::string name;
  embed::Table table;
  /// The batch's tensors that hold ids in this table, as int64 vectors. forward() finds the rows in their place.
  std::vector<std::string> inputs;
  bool requires_grad = false;
};

/// The records of some threads, and the tables to which their ids refer.
struct Encoded {
  std::vector<Record> records;
  std::vector<LookupTable> tables;
};

/// Turns threads into named tensors for a network. Only encode() must be written; the const methods that are not
/// collective may be called on any thread.
class Featuriser {
 public:
  virtual ~Featuriser() = default;

  /// Collective. Learns a vocabulary, scales and the like from the task's training stories.
  virtual void fit() {}
  /// All that fit() learnt, and the tables as they now are. A saved model gets load_state_dict() in place of fit().
  virtual checkpoint::StateDict state_dict() const { return {}; }
  virtual void load_state_dict(const checkpoint::StateDict& /*state*/) {}

  /// `story` is the thread's row in the training corpus, or kNoRow for a new one.
  virtual Record encode(const corpus::Thread& thread, corpus::Row story) const = 0;
  /// For `train.drop_evidence`: the record of a training story's copy that has lost some evidence. A featuriser that
  /// finds evidence by the story's row, as in a graph, must leave that out too.
  virtual Record encode_thin(const corpus::Thread& thin, corpus::Row story) const { return encode(thin, story); }
  /// Collective. Encodes threads that training never saw, such as by folding them into an embedding.
  virtual Encoded encode_unseen(std::span<const corpus::Thread> threads, int workers) const;
  /// The work that a record causes, in any unit. A batch is divided among ranks by it.
  virtual int64_t cost(const Record& /*record*/) const { return 1; }

  /// Makes a batch of one or more stories. By default it stacks each tensor, and adds "story_keys" for Dropout.
  virtual Batch collate(std::span<const Example> examples) const;
  /// Grows the shape to hold the batch, and pads all inputs but those of ids to fill it, without changing the stories'
  /// logits. The kernels that forward() launches may then depend only on shapes. A featuriser that returns false trains
  /// without CUDA graphs.
  virtual bool pad(Batch& /*batch*/, PaddedShape& /*shape*/) const { return false; }

  virtual std::vector<LookupTable> tables() const { return {}; }
};

/// Takes the inputs of ids out of a batch, and returns them. A rank that has no stories may give an empty batch.
Tensors take_ids(Batch& batch, std::span<const LookupTable> tables);
/// Collective. The rows for each input of ids.
Tensors look_up(const Tensors& ids, std::span<const LookupTable> tables);

}  // namespace hearsay::models
