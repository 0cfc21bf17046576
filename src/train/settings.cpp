#include "train/settings.h"

namespace hearsay::train {

void Settings::declare(base::Schema& schema) {
  schema.affecting({base::Stage::kVocabulary, base::Stage::kRecords},
                   [&] { schema.add("train.epochs", epochs, {1, 1e5}, "Passes over the training stories"); });
  schema.affecting({base::Stage::kRecords}, [&] {
    schema.add("train.drop_evidence", drop_evidence, {0, 0.9},
               "Share of the stories in a step that lose their replies, spreaders or times, or all but their text");
  });
  schema.affecting({}, [&] {
    schema.add("train.batch", batch, {1}, "Stories in a step, over all ranks together");
    schema.add(
        "train.micro_batches", micro_batches, {1, 1e4},
        "Each rank takes its part of a step in this many passes and accumulates their gradients, to save memory");
    schema.add("train.optimiser", optimiser, {"adam", "sgd", "adamw"},
               "Adam, stochastic gradient descent with momentum, or Adam with decoupled weight decay");
    schema.add("train.lr", lr, {1e-12, 1e38}, "The first learning rate");
    schema.add("train.warmup_steps", warmup_steps, {0},
               "The learning rate rises from 0 in a line over this many steps");
    schema.add("train.clip_norm", clip_norm, {0},
               "Scales a step's gradients down to at most this L2 norm; 0 for no limit");
    schema.add("train.momentum", momentum, {0, 0.999}, "The momentum of SGD, or the decay of Adam's first moment");
    schema.add("train.weight_decay", weight_decay, {0, 1},
               "L2 penalty, added to the gradient; `adamw` shrinks the weights instead");
    schema.add("train.label_smoothing", label_smoothing, {0, 0.9},
               "Share of each label that is spread over all classes");
    schema.add("train.balanced", balanced, "Weighs each class in inverse proportion to its size");
    schema.add("train.select", select, {"macro_f1", "accuracy", "loss"},
               "The validation score that picks the best epoch; a tie goes to the lower loss");
    schema.add("train.min_epochs", min_epochs, {1, 1e5},
               "No earlier epoch is picked; a few validation stories may favour an untrained model");
    schema.add("train.patience", patience, {1}, "Halves the rate after this many epochs without a better score");
    schema.add("train.stop_after", stop_after, {1}, "Stops after this many epochs without a better score");
    schema.add("train.precision", precision, {"float32", "bf16"}, "Of matrix products in training steps");
  });
  schema.incidental([&] {
    schema.add("train.graphs", graphs, {"auto", "on", "off"},
               "Pads batches to one shape, and replays a CUDA graph; `auto` is on for a GPU, and a CPU only pads");
    schema.add(
        "train.bucket_kb", bucket_kb, {1},
        "Gradients leave in buckets of this size during the backward pass; by default 2048, and on a CPU all at once");
  });
}

}  // namespace hearsay::train
