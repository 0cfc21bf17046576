#include "embed/stage.h"

namespace hearsay::embed {

void Stage::before_epoch(int64_t epoch, const checkpoint::Shared& shared, const checkpoint::Hook& maybe_checkpoint) {
  const int64_t epochs = schedule == Schedule::kAlternate ? epoch + 1 : trainer.embedding().settings.epochs;
  if (trainer.has_trained(epochs)) return;
  const auto train = [&] { trainer.train_until(epochs, maybe_checkpoint); };
  if (schedule == Schedule::kFirst)
    return shared.obtain(base::Stage::kEmbedding, train, checkpoint::Stateful::of(trainer), maybe_checkpoint);
  train();
  if (schedule == Schedule::kFirstThenFoldIn) trainer.embedding().fold_in_stories(/*held_out=*/false);
}

}  // namespace hearsay::embed
