#pragma once

#include <functional>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "checkpoint/claim.h"
#include "run/settings.h"

namespace hearsay::run {

/// What a run is made from, besides its settings: the command, and the checksum of each input file, by its key.
using Inputs = std::map<std::string, std::string>;

/// Whether a key changes only where and how fast a run goes. Input files count by checksum, not by path.
bool is_incidental(const std::string& key);

/// The path of each input file, by its key.
std::map<std::string, std::string> input_files(const Settings& settings);
/// Collective.
Inputs identify_inputs(const std::string& command, const Settings& settings, const dist::Group& group);

/// A run's folder, claimed for this job. Every call is collective, and rank 0 does the writing.
class Folder {
 public:
  /// Refuses a folder that holds a different run or someone's own files, unless `settings.force` clears those away,
  /// and one that another job is writing.
  Folder(const Settings& settings, const Inputs& inputs, dist::Group group);
  /// A trial's folder, whose name says which run it holds. The sweep has claimed it, on rank 0.
  Folder(const Settings& settings, const Inputs& inputs, dist::Group group, const checkpoint::Claim* claim);

  base::Path operator/(const std::string& name) const { return path_ / name; }
  bool is_finished() const { return finished_; }
  void verify_claim() const;

  /// Runs `work`. If it fails before anything was saved, the folder is free again for mended settings.
  void attempt(const std::function<void()>& work);
  void write(const std::string& name, const std::function<std::string()>& contents) const;
  /// Writes metrics.json, which marks the run as finished.
  void finish(const nlohmann::ordered_json& metrics) const;

 private:
  void begin(const Settings& settings, const Inputs& inputs);

  base::Path path_;
  dist::Group group_;
  std::optional<checkpoint::Claim> own_claim_;
  const checkpoint::Claim* claim_ = nullptr;
  bool finished_ = false;
};

}  // namespace hearsay::run
