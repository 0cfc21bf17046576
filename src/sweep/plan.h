#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "run/stages.h"
#include "sweep/grid.h"
#include "sweep/outline.h"

namespace hearsay::sweep {

struct Trial {
  /// A hash of its settings and input files, so it does not depend on the rest of the grid.
  std::string name;
  Point point;
  std::map<checkpoint::Stage, std::string> stages;
  /// Why it cannot begin; empty if it can.
  std::string refusal;
};

/// A grid's trials and candidates, the same on every rank.
class Plan {
 public:
  /// Collective. Refuses an unknown key, and a grid of which no trial can begin.
  Plan(Grid grid, const dist::Group& world);

  const Grid& grid() const { return grid_; }
  const Outline& outline() const { return outline_; }
  /// The distinct trials, in the grid's order.
  const std::vector<Trial>& trials() const { return trials_; }
  /// The grid's points that are the same run as an earlier one.
  int64_t repeats() const { return repeats_; }
  /// The epochs after which halving compares candidates.
  std::vector<int64_t> rungs() const;

  /// The input files of all the trials.
  std::vector<base::Path> input_files() const;
  /// The trial must have no refusal.
  run::Settings settings_of(const Trial& trial) const;
  /// Throws if a file has changed since its checksum was taken.
  run::Inputs inputs_of(const run::Settings& settings) const;

 private:
  struct File {
    std::string checksum;
    std::filesystem::file_time_type written;
  };

  void learn_kind(const base::Document& document);
  bool is_of_another_kind(const std::string& key, const std::vector<std::string>& kind) const;
  base::Document document_of(const Point& point) const;
  Trial make_trial(const Point& point, const dist::Group& world);
  void draw_outline(const std::vector<Trial>& all);

  Grid grid_;
  /// The keys of each `model.kind` that the grid names, and of any.
  std::map<std::vector<std::string>, std::set<std::string>> keys_of_kind_;
  std::set<std::string> keys_;
  std::map<std::string, File> files_;
  std::vector<Trial> trials_;
  Outline outline_;
  int64_t repeats_ = 0;
  int64_t most_epochs_ = 0;
};

}  // namespace hearsay::sweep
