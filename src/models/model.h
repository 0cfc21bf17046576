#pragma once

#include <ATen/core/Tensor.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "checkpoint/manager.h"
#include "corpus/schema.h"
#include "embed/metapath2vec.h"
#include "models/parameters.h"
#include "models/padded_shape.h"

namespace hearsay::models {

/// A story as a model reads it: its news graph. The layout is the model's own.
struct Record {
  std::vector<int32_t> integers;
  std::vector<float> reals;
  /// The work that it causes, in any unit; batches are divided among ranks by it.
  int64_t cost = 1;
};

struct Example {
  const Record* record;
  /// Keyed by seed, step and story, so dropout does not depend on the batch. Absent outside training.
  std::optional<base::Random> noise;
};

struct Batch {
  /// Rows that forward() needs from one of the model's tables. Ids may repeat.
  struct Lookup {
    size_t table;
    at::Tensor ids;
  };
  /// The same tables in the same order for every batch, even an empty one.
  std::vector<Lookup> lookups;
  /// Made on the CPU; they reach forward() on the model's device.
  std::vector<at::Tensor> inputs;
  bool training = false;
};

struct TableUse {
  enum class Kind {
    kFixed,
    /// The model changes it, in begin_epoch().
    kChanging,
    /// It takes gradients.
    kTrained,
  };
  std::string name;
  embed::Table table;
  Kind kind;
};

/// A classifier of stories. It knows nothing of ranks or optimisers: those are applied from outside.
class Model {
 public:
  virtual ~Model() = default;

  // These four are called on any thread.
  virtual Record encode(corpus::Row story, const corpus::Thread& thread) const = 0;
  /// The record of a training story's copy that has lost some evidence. A model that keeps evidence by row, as a graph
  /// does, must leave that out too.
  virtual Record encode_thin(corpus::Row story, const corpus::Thread& thin) const { return encode(story, thin); }
  virtual Batch batch(std::span<const Example> examples) const = 0;
  /// Grows the room to hold a batch that is not empty, and pads its inputs to fill it, without changing its stories'
  /// logits. forward() then takes and gives as many rows as the room says, and what it launches may depend only on
  /// shapes. A model that returns false trains without CUDA graphs.
  virtual bool pad(Batch& /*batch*/, PaddedShape& /*room*/) const { return false; }

  static constexpr int64_t kAdmitted = 256;
  /// For a loaded model: the records of up to kAdmitted threads that training never saw. They and tables() hold
  /// until the next call. Collective. By default each is encode(kNoRow, thread).
  virtual std::vector<Record> admit(std::span<const corpus::Thread> threads, int workers);

  /// Logits for a batch that is not empty. `rows` has the result of each lookup.
  virtual at::Tensor forward(const Batch& batch, std::span<const at::Tensor> rows) const = 0;

  virtual const Parameters& parameters() const = 0;
  virtual std::vector<TableUse> tables() const = 0;
  /// Null if it has none.
  virtual const embed::MetaPath2Vec* embedding() const { return nullptr; }

  /// Collective. It is called again when a run resumes within the epoch.
  virtual void begin_epoch(int64_t /*epoch*/, const checkpoint::Hook& /*maybe_checkpoint*/) {}
  /// Saves or loads all that training changes.
  virtual void persist(checkpoint::Archive& archive) = 0;
  /// Saves what was fitted before training, such as the vocabulary. With persist(), that is the whole model.
  virtual void save_preparation(checkpoint::Archive& archive) const = 0;
};

}  // namespace hearsay::models
