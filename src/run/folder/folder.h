#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "checkpoint/claim.h"
#include "eval/result.h"
#include "run/settings.h"

namespace hearsay::run {

/// What a run is made from, besides its settings: the command, and the checksum of each input file, by its key.
using Inputs = std::map<std::string, std::string>;

/// The path of each input file, by its key.
std::map<std::string, std::string> input_files(const Settings& settings);
/// Collective.
Inputs identify_inputs(const std::string& command, const Settings& settings, const dist::Group& group);

/// Refuses a file of a finished run unless it has the checksum that metrics.json gives. Runs of 0.2.0 have none.
void require_intact(const base::Path& folder, const std::string& name);
/// Whether this report.html is as Hearsay wrote it.
bool is_own_page(const base::Path& file);

/// A run's folder, claimed for this job. Every call is collective, and rank 0 does the writing.
class Folder {
 public:
  /// Refuses a folder that another job is writing. It also refuses one that holds a different run or a user's own
  /// files, unless `settings.force` is set, which removes them.
  Folder(const Settings& settings, const Inputs& inputs, dist::Group group);
  /// Opens a trial's folder, which the sweep has claimed on rank 0. It is named by a hash of the run, so it cannot hold
  /// a different one.
  Folder(const Settings& settings, const Inputs& inputs, dist::Group group, const checkpoint::Claim* claim);

  base::Path operator/(const std::string& name) const { return path_ / name; }
  bool is_finished() const { return finished_; }
  bool is_writer() const { return group_.rank() == 0; }
  /// Throws if another job has taken the folder over.
  void verify_claim() const;

  /// Runs `work`. If that fails before any result is saved, the folder is cleared, so that corrected settings can use
  /// it.
  void attempt(const std::function<void()>& work);
  void write(const std::string& name, const std::function<std::string()>& contents) const;
  /// Writes metrics.json, which marks the run as finished.
  void finish(eval::RunResult result) const;

 private:
  void begin(const Settings& settings, const Inputs& inputs);

  base::Path path_;
  dist::Group group_;
  std::optional<checkpoint::Claim> own_claim_;
  const checkpoint::Claim* claim_ = nullptr;
  bool finished_ = false;
};

}  // namespace hearsay::run
