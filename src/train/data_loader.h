#pragma once

#include <future>
#include <optional>
#include <span>

#include "train/record_store.h"

namespace hearsay::train {

/// The stories that this rank takes in one forward and backward pass. There may be none.
struct LocalBatch {
  std::vector<corpus::Row> stories;
  /// On the device.
  models::Batch inputs;
  /// The inputs that hold ids in lookup tables. They stay on the CPU.
  models::Tensors ids;
  /// What the inputs are padded to, if they are.
  std::optional<models::PaddedShape> shape;
  /// For a GPU or a padded batch, the inputs are views of these bytes, so that one copy moves them all.
  at::Tensor packed;
};

/// This rank's part of one training step.
struct Step {
  /// The size of the whole batch, over all ranks.
  int64_t stories = 0;
  std::vector<LocalBatch> micro_batches;
};

/// Cuts a list of training stories into batches, divides each among the ranks by cost, and prepares this rank's part of
/// the next step while the present one runs.
class DataLoader {
 public:
  struct Options {
    int64_t batch;
    int64_t micro_batches = 1;
    /// It is keyed further by step and story.
    base::Random noise;
    int64_t first_step = 0;
    /// If there is one, batches are padded to it, and it grows to hold them.
    models::PaddedShape* shape = nullptr;
  };

  DataLoader(RecordStore& store, const models::Featuriser& featuriser, const dist::Resources& resources,
             std::span<const corpus::Row> stories, Options options);

  int64_t steps() const { return (std::ssize(stories_) + options_.batch - 1) / options_.batch; }
  /// Nothing after the last.
  std::optional<Step> next();

 private:
  void prefetch();
  std::span<const corpus::Row> stories_at(int64_t step) const;
  Step prepare(int64_t step) const;
  void collate(LocalBatch& batch, int64_t step) const;

  RecordStore& store_;
  const models::Featuriser& featuriser_;
  std::vector<models::LookupTable> tables_ = featuriser_.tables();
  const dist::Resources& resources_;
  std::span<const corpus::Row> stories_;
  Options options_;
  int64_t step_ = options_.first_step;
  std::future<Step> coming_;
};

}  // namespace hearsay::train
