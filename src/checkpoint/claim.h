#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "base/files.h"
#include "base/time.h"

namespace hearsay::checkpoint {

/// One job's exclusive right to write a folder, kept alive by a heartbeat.
///
/// Claims are numbered files. A job takes over by creating the next, which only one can do.
/// The claim of a dead local process, or of an earlier attempt of the same Slurm job, is taken over at once; any other
/// when its heartbeat has expired.
class Claim {
 public:
  /// Throws an InputError that names the holder, if there is one.
  explicit Claim(const base::Path& folder);
  /// Makes the folder, and claims it without waiting. Null if it has a holder.
  static std::unique_ptr<Claim> attempt(const base::Path& folder);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

  bool is_held() const;
  /// Throws if another job has taken the folder over, as it may while this one is frozen.
  void verify() const;
  /// Describes the dead job that this one took the folder over from. Empty if the folder was free.
  const std::string& predecessor() const { return predecessor_; }

 private:
  Claim() = default;
  bool take(const base::Path& folder);

  base::Path path_;
  std::string holder_;
  std::string predecessor_;
  std::jthread heartbeat_;
};

/// Sleeps between two looks at another job's work, for longer as the wait goes on.
void rest(const base::Stopwatch& waiting);

/// Those of the folder's files that have the name of a claim, but are something else. No claim touches them.
std::vector<base::Path> files_named_like_claims(const base::Path& folder);

}  // namespace hearsay::checkpoint
