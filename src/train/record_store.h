#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "io/h5.h"
#include "models/featuriser.h"
#include "models/task.h"

namespace hearsay::train {

/// The records of all stories, on disk. Each rank encodes its own range of stories into a file of its own, and later
/// reads only the records that its batches need.
class RecordStore {
 public:
  /// Collective. `folder` must be one that all ranks share. A trial of a sweep uses the sweep's store instead.
  /// With a `drop_evidence` above 0, each training story also has a thin record, of a copy that lacks some evidence.
  RecordStore(const base::Path& folder, const models::Task& task, const models::Featuriser& featuriser,
              double drop_evidence = 0);

  /// Known for every story, without reading it.
  int64_t cost(corpus::Row story) const { return costs_[story]; }

  // Only one thread at a time may call these.
  std::shared_ptr<const models::Record> read(corpus::Row story, bool thin = false);
  /// A training story's record for one step: its thin one with probability `drop_evidence`.
  std::shared_ptr<const models::Record> draw(corpus::Row story, base::Random noise);
  bool has_cached(std::span<const corpus::Row> stories) const;

  /// Where the records are, for the other trials of a sweep.
  checkpoint::StateDict state_dict() const { return {{"costs", costs_}, {"firsts", firsts_}}; }
  void load_state_dict(const checkpoint::StateDict& state);

 private:
  void write(const models::Task& task, const models::Featuriser& featuriser);
  base::Path path_of(int64_t rank) const;

  base::Path folder_;
  double drop_evidence_;
  std::vector<int64_t> costs_;
  /// The first story of each rank's file.
  std::vector<int64_t> firsts_;
  std::map<int64_t, io::H5File> files_;
  // Batches are drawn at random, so no rule for eviction would beat keeping what came first. A thin record's key is
  // the bitwise complement of its story.
  std::unordered_map<corpus::Row, std::shared_ptr<const models::Record>> cache_;
  int64_t cache_room_ = 256 << 20;
};

}  // namespace hearsay::train
