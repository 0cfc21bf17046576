#pragma once

#include <string>

#include "checkpoint/shared.h"
#include "embed/metapath2vec.h"

namespace hearsay::embed {

/// The training of an embedding, as a stage of the pipeline that comes before a network's epochs.
struct Stage {
  enum class Schedule {
    /// All its epochs come first, and the trials of a sweep share the result.
    kFirst,
    /// All its epochs come first, and then every story is folded in. A folded-in vector differs from a trained one, so
    /// this lets the network learn from the kind that new stories will have.
    kFirstThenFoldIn,
    /// One epoch comes before each of the network's.
    kAlternate,
  };

  /// Collective. It does nothing if the embedding is ready for that epoch, as it may be when a run resumes.
  void before_epoch(int64_t epoch, const checkpoint::Shared& shared, const checkpoint::Hook& maybe_checkpoint) {
    const int64_t epochs = schedule == Schedule::kAlternate ? epoch + 1 : trainer.embedding().settings.walk_epochs();
    if (trainer.has_trained(epochs)) return;
    const auto train = [&] { trainer.train_until(epochs, maybe_checkpoint); };
    if (schedule == Schedule::kFirst)
      return shared.obtain(base::Stage::kEmbedding, train, checkpoint::Stateful::of(trainer), maybe_checkpoint);
    train();
    if (schedule == Schedule::kFirstThenFoldIn) trainer.embedding().fold_in_stories(/*held_out=*/false);
  }

  /// Comes before the names of its state in a checkpoint.
  std::string prefix;
  Schedule schedule;
  MetaPath2Vec trainer;
};

/// The prefix of the embedding that a run exports.
constexpr const char* kMainPrefix = "embed/";

}  // namespace hearsay::embed
