#pragma once

#include <cstdio>
#include <functional>
#include <memory>

#include "base/files.h"

namespace hearsay::base {

/// A file that takes notes and progress in place of stderr, even on a rank that is muted.
class Journal {
 public:
  /// Adds to the file, and makes its folder.
  explicit Journal(const Path& path);

  /// Runs `work`, and takes what this process says meanwhile.
  void record(const std::function<void()>& work) const;

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace hearsay::base
