#pragma once

#include <future>
#include <optional>
#include <span>
#include <vector>

#include "train/record_store.h"

namespace hearsay::train {

/// This rank's part of one batch. It may be empty.
struct LocalBatch {
  /// The whole batch, over all ranks.
  std::span<const corpus::Row> stories;
  /// The places in `stories` that are this rank's.
  std::vector<int64_t> own;
  models::Batch batch;
  /// What the batch is padded to, if it is.
  std::optional<models::PaddedShape> room;
  /// For a GPU or a padded batch, the inputs are views of these bytes, so that one copy moves them all.
  at::Tensor packed;
};

/// Cuts a list of stories into batches, divides each among the ranks by cost, and prepares this rank's part of the
/// next batch while the present one is in use.
class DataLoader {
 public:
  /// With `noise`, which is keyed further by step and story, the batches are for training.
  /// With `room`, which must outlive it, they are padded.
  DataLoader(RecordStore& store, const models::Model& model, const dist::Resources& resources,
       std::span<const corpus::Row> stories, int64_t batch, std::optional<base::Random> noise, int64_t first_step = 0,
       models::PaddedShape* room = nullptr);

  int64_t steps() const { return (std::ssize(stories_) + batch_ - 1) / batch_; }
  /// Nothing after the last.
  std::optional<LocalBatch> next();

 private:
  void look_ahead();
  std::span<const corpus::Row> stories_at(int64_t step) const;
  LocalBatch prepare(int64_t step) const;

  RecordStore& store_;
  const models::Model& model_;
  const dist::Resources& resources_;
  std::span<const corpus::Row> stories_;
  int64_t batch_;
  std::optional<base::Random> noise_;
  int64_t step_;
  models::PaddedShape* room_;
  std::future<LocalBatch> coming_;
};

}  // namespace hearsay::train
