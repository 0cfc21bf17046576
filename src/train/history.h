#pragma once

#include <vector>

#include "checkpoint/state_dict.h"
#include "train/settings.h"

namespace hearsay::train {

struct Epoch {
  double rate = 0;
  double loss = 0;
  /// Of its steps, without validation or checkpoints.
  double seconds = 0;
  // NaN where there are no validation stories.
  double validation_loss = 0;
  double validation_accuracy = 0;
  double validation_macro_f1 = 0;
};

/// The finished epochs. The best of them, the next rate and the end of training all follow from these.
class History {
 public:
  explicit History(const Settings& settings) : settings_(settings) {}

  void add(const Epoch& epoch) { epochs_.push_back(epoch); }
  const std::vector<Epoch>& epochs() const { return epochs_; }
  int64_t size() const { return std::ssize(epochs_); }

  /// Without validation stories it is the last.
  int64_t best() const;
  double next_rate() const;
  bool is_finished() const;

  checkpoint::StateDict state_dict() const;
  void load_state_dict(const checkpoint::StateDict& state);

 private:
  int64_t since_best() const { return size() - 1 - best(); }

  Settings settings_;
  std::vector<Epoch> epochs_;
};

}  // namespace hearsay::train
