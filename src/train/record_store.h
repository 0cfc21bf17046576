#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "base/h5.h"
#include "models/model.h"
#include "models/task.h"

namespace hearsay::train {

/// The news graphs of all stories, on disk. Each rank encodes its own range of stories into a file of its own, and
/// later reads only the records that its batches need.
class RecordStore {
 public:
  static constexpr int64_t kCacheBytes = 256 << 20;

  /// Collective. `folder` must be one that all ranks share. A trial of a sweep uses the sweep's store instead.
  RecordStore(const base::Path& folder, const models::Task& task, const models::Model& model,
              int64_t cache_bytes = kCacheBytes);

  /// Known for every story, without reading it.
  int64_t cost(corpus::Row story) const { return costs_[story]; }
  // One thread at a time.
  std::shared_ptr<const models::Record> read(corpus::Row story);
  bool has_cached(std::span<const corpus::Row> stories) const;

 private:
  void write(const models::Task& task, const models::Model& model);
  base::Path path_of(int64_t rank) const;

  base::Path folder_;
  std::vector<int64_t> costs_;
  /// The first story of each rank's file.
  std::vector<int64_t> firsts_;
  std::map<int64_t, base::H5File> files_;
  // Batches are drawn at random, so no rule for eviction would beat keeping what came first.
  std::unordered_map<corpus::Row, std::shared_ptr<const models::Record>> cache_;
  int64_t cache_room_;
};

}  // namespace hearsay::train
