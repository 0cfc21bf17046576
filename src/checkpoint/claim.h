#pragma once

#include <thread>

#include "base/files.h"

namespace hearsay::checkpoint {

/// One job's exclusive right to write a folder, kept alive by a heartbeat.
///
/// Claims are numbered files, and the highest stands. A job takes over by creating the next, which only one can do.
/// The claim of a dead local process, or of an earlier attempt of the same Slurm job, is taken over at once; any other
/// when its heartbeat has expired.
class Claim {
 public:
  /// Throws an InputError that names the holder, if there is one.
  explicit Claim(const base::Path& folder);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

  bool is_held() const;
  /// Throws if another job has taken the folder over, as it may while this one is frozen.
  void verify() const;

 private:
  base::Path path_;
  std::string holder_;
  std::jthread heartbeat_;
};

}  // namespace hearsay::checkpoint
