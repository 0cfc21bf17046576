#pragma once

#include <span>
#include <vector>

#include "train/id_exchange.h"

namespace hearsay::train {

/// Brings each rank the rows that its part of a step needs and that other ranks hold, for all tables in one all-to-all.
class RowExchange {
 public:
  /// Collective. Copies out the rows that this rank will send. The tables must outlive it.
  RowExchange(std::span<const models::LookupTable> tables, std::span<const TableIds> by_rank,
              const dist::Resources& resources);

  /// As models::look_up(), once the transfer is complete.
  models::Tensors look_up(const models::Tensors& ids) const;

  dist::Transfer transfer;

 private:
  /// The rows of one table that other ranks send.
  struct Arriving {
    /// In order, each with its place among the rows of `parts`.
    std::vector<std::pair<int64_t, int64_t>> ids;
    /// From each rank.
    std::vector<at::Tensor> parts;
  };

  std::span<const models::LookupTable> tables_;
  std::vector<Arriving> arriving_ = std::vector<Arriving>(tables_.size());
};

}  // namespace hearsay::train
