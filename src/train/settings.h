#pragma once

#include <optional>

#include "base/schema.h"

namespace hearsay::train {

enum class Method { kAdam, kSgd, kAdamW };
enum class Criterion { kMacroF1, kAccuracy, kLoss };
enum class Precision { kFloat32, kBf16 };
enum class Graphs { kAuto, kOn, kOff };

struct Settings {
  int64_t epochs = 30;
  int64_t batch = 16;
  int64_t micro_batches = 1;
  Method optimiser = Method::kAdam;
  double lr = 1e-3;
  int64_t warmup_steps = 0;
  double clip_norm = 0;
  double momentum = 0.9;
  double weight_decay = 0;
  double label_smoothing = 0;
  double drop_evidence = 0;
  bool balanced = false;
  Criterion select = Criterion::kMacroF1;
  int64_t min_epochs = 1;
  int64_t patience = 4;
  std::optional<int64_t> stop_after;
  Precision precision = Precision::kFloat32;
  Graphs graphs = Graphs::kAuto;
  std::optional<int64_t> bucket_kb;

  void declare(base::Schema& schema);
};

}  // namespace hearsay::train
