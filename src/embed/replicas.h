#pragma once

#include <ATen/core/Tensor.h>

#include "embed/table.h"

namespace hearsay::embed {

/// Brings the ranks' copies of a table's shared rows together after each has trained its own for a round.
///
/// A row that k ranks touched moves by the sum of their changes over √k. The mean learns too slowly, and the sum
/// overshoots on rows that every rank has already moved all the way.
class Replicas {
 public:
  explicit Replicas(Table table);

  /// A flag for each shared row, which kernels set.
  uint8_t* touched() const { return touched_.data_ptr<uint8_t>(); }
  /// Takes the rows as they now stand to be agreed. Call it after anything but training has changed them.
  void rebase();
  /// Collective.
  void merge();

 private:
  Table table_;
  at::Tensor touched_;
  /// The agreed values of the shared rows whose place, modulo the number of ranks, is this rank.
  at::Tensor agreed_;
};

}  // namespace hearsay::embed
