#pragma once

#include <functional>
#include <map>
#include <optional>

#include "checkpoint/manager.h"

namespace hearsay::checkpoint {

using base::Stage;

/// The results that the trials of a sweep have in common, each in a folder that is named after all it depends on.
/// A run has one result for each stage. Every call is collective.
class Shared {
 public:
  /// Shares nothing, as in a run on its own.
  Shared() = default;
  Shared(std::map<Stage, base::Path> folders, dist::Group group);

  /// For files that `make` writes itself. Nothing if the stage is not shared.
  std::optional<base::Path> folder(Stage stage) const;

  /// Calls `make` and saves the result, or loads what another run has made. While another is still making it, this
  /// waits, and calls `maybe_checkpoint` meanwhile.
  void obtain(
      Stage stage, const std::function<void()>& make, const Stateful& result,
      const Hook& maybe_checkpoint = [] {}) const;
  /// Makes and saves a shared result, unless another run has done so or is at work on it. Returns whether it did.
  bool provide(Stage stage, const std::function<void()>& make, const Stateful& result) const;

 private:
  bool is_ready(const base::Path& saved) const;

  std::map<Stage, base::Path> folders_;
  dist::Group group_;
};

}  // namespace hearsay::checkpoint
