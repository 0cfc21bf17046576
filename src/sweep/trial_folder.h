#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "eval/result.h"
#include "sweep/settings.h"

namespace hearsay::sweep {

/// trial.json: what the sweep knows of a trial, beyond the results of its run.
struct TrialState {
  /// Validation scores, by the epochs after which halving paused it.
  std::map<int64_t, metrics::Scores> rungs;
  /// The jobs that died while it was running.
  std::vector<std::string> deaths;
  /// Why it failed, and the exit status that `train` would have had.
  std::string failure;
  int status = 0;

  void serialise(io::JsonFields json);
};

/// The files of one trial. Only the holder of its claim may change them.
class TrialFolder {
 public:
  TrialFolder(const base::Path& sweep, const std::string& name) : path_(sweep / "trials" / name) {}

  const base::Path& path() const { return path_; }
  bool is_finished() const;
  /// Whether it has finished, failed, or paused after so many epochs.
  bool has_reached(std::optional<int64_t> rung) const;

  TrialState state() const;
  void write(const TrialState& state) const;
  /// Empty unless the trial is finished.
  std::optional<eval::RunResult> result() const;

  /// The checkpoints and other files that are needed only to resume the trial, and that `sweep.keep` does not name.
  std::vector<base::Path> resume_files(const Settings& settings) const;
  void remove_resume_files(const Settings& settings) const;

 private:
  base::Path path_;
};

}  // namespace hearsay::sweep
