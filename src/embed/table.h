#pragma once

#include <ATen/core/Tensor.h>

#include <memory>

#include "base/random.h"
#include "checkpoint/state_dict.h"
#include "dist/placement.h"

namespace hearsay::embed {

/// Rows of floats, spread over ranks. Ids are int64 tensors on the CPU; rows live on the table's device.
/// A Table is a handle: copies share their rows.
class Table {
 public:
  /// A table of zeros.
  Table(std::shared_ptr<const dist::Placement> placement, int64_t width, at::Device device);
  /// A table of zeros that every rank holds whole.
  static Table replicated(int64_t rows, int64_t width, at::Device device, const dist::Group& group);
  /// A copy of these rows, which this rank holds alone.
  static Table of(const at::Tensor& rows);
  /// Another table of zeros, of this shape and placement.
  Table zeros_like() const { return {placement_, width(), held_.device()}; }

  enum class Noise { kUniform, kNormal };
  /// Fills each row with values in ±scale, or of that deviation, keyed by its id.
  void randomise(base::Random random, Noise noise, float scale) const;

  /// Collective. Each rank asks for rows of its own choice.
  at::Tensor gather(const at::Tensor& ids) const;
  /// The rows of `ids`, given `others`: the rows of those that this rank does not hold, which are at `positions` in
  /// `ids`.
  at::Tensor gather(const at::Tensor& ids, const std::vector<int64_t>& positions, const at::Tensor& others) const;
  /// Replaces those of the rows that this rank holds. For a shared row, every rank must give the same values.
  void assign(const at::Tensor& ids, const at::Tensor& values) const;

  bool is_sharded() const { return placement_->group.size() > 1 && placement_->shared < placement_->rows(); }
  int64_t width() const { return held_.size(1); }
  const dist::Placement& placement() const { return *placement_; }
  /// This rank's shard, in the order of placement().held, for kernels that work on it in place.
  const at::Tensor& held() const { return held_; }
  /// The places in held() of rows that this rank holds.
  at::Tensor places(const at::Tensor& ids) const;

  /// Replaces the rows at these places in held().
  void put(const at::Tensor& places, const at::Tensor& rows) const;

  /// The places of those `ids` that this rank holds, and their `rows`.
  std::pair<at::Tensor, at::Tensor> own(const at::Tensor& ids, const at::Tensor& rows) const;

  checkpoint::Shard shard() const { return {held_, placement_}; }

 private:
  std::shared_ptr<const dist::Placement> placement_;
  at::Tensor held_;
};

}  // namespace hearsay::embed
