#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "io/descriptor.h"

namespace hearsay::corpus {

/// Sorts any number of pairs in bounded memory, by merging sorted runs from a temporary file.
class PairSorter {
 public:
  explicit PairSorter(size_t run_pairs = 1 << 22) : run_pairs_(run_pairs) {}

  void add(int32_t first, int32_t second) {
    pending_.push_back(static_cast<uint64_t>(first) << 32 | static_cast<uint32_t>(second));
    if (pending_.size() == run_pairs_) spill();
  }
  /// Visits the distinct pairs in order. Call it once.
  void drain(const std::function<void(int32_t, int32_t)>& visit);

 private:
  void spill();

  size_t run_pairs_;
  std::vector<uint64_t> pending_;
  std::shared_ptr<io::Descriptor> runs_;
};

}  // namespace hearsay::corpus
