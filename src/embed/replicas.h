#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include "embed/table.h"

namespace hearsay::embed {

/// Brings the ranks' copies of a table's shared rows together after each has trained its own for a while.
///
/// A row moves by a share of the sum of the ranks' changes. If each rank nudged it only a little, the sum is what one
/// process would have done. If each has already moved it all the way, the sum overshoots and the mean is right. The
/// share lies between those, by how often the row was visited and at what learning rate.
class Replicas {
 public:
  explicit Replicas(Table table);

  /// A flag for each shared row, which kernels set.
  uint8_t* touched() const { return touched_.data_ptr<uint8_t>(); }
  /// Takes the present rows as the values on which all ranks agree. Call it after anything but training has changed
  /// them.
  void rebase();
  /// Collective. Merges the shared rows from place `first` on, one for each of `visits`. Since its last merge, a row
  /// has had on this rank about `visits` × `step` of visits times learning rate.
  void merge(int64_t first, std::span<const float> visits, float step);

 private:
  /// Rows that are merged in one message, and among them those whose agreed values this rank keeps.
  struct Block {
    std::vector<int64_t> places;
    std::vector<float> copy_factors;
    std::vector<int64_t> kept_in_block;
    std::vector<int64_t> kept_places;
    std::vector<float> agreed_factors;
  };
  void merge(const Block& block);

  Table table_;
  at::Tensor touched_;
  /// The agreed values of the shared rows whose place, modulo the number of ranks, is this rank.
  at::Tensor agreed_;
};

}  // namespace hearsay::embed
