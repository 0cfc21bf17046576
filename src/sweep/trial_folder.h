#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "sweep/settings.h"

namespace hearsay::sweep {

/// By metric. An undefined score is NaN.
using Scores = std::array<double, 4>;

/// What has befallen a trial, besides what its run records.
struct TrialState {
  /// Validation scores, by the epochs after which halving paused it.
  std::map<int64_t, Scores> rungs;
  /// The jobs that died while it was running.
  std::vector<std::string> deaths;
  /// Why it failed, and the exit status that `train` would have had.
  std::string failure;
  int status = 0;
};

struct TrialResult {
  Scores validation;
  Scores test;
  /// Their test scores.
  std::map<std::string, Scores> baselines;
  /// What the scores measure, in sentences.
  std::vector<std::string> protocol;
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
  /// Nothing unless it is finished.
  std::optional<TrialResult> result() const;

  /// What it holds only in order to go on.
  std::vector<base::Path> scaffolding(const Settings& settings) const;
  void remove_scaffolding(const Settings& settings) const;

 private:
  base::Path path_;
};

}  // namespace hearsay::sweep
