#pragma once

#include <c10/core/Device.h>

#include <functional>

#include "base/schema.h"
#include "dist/group.h"

namespace hearsay::dist {

enum class DeviceChoice { kAuto, kCpu, kCuda };

struct Settings {
  DeviceChoice device = DeviceChoice::kAuto;
  std::optional<int64_t> threads;
  base::Duration timeout = std::chrono::minutes(10);

  void declare(base::Schema& schema);
};

/// What one rank computes with.
struct Resources {
  Group group;
  c10::Device device = c10::kCPU;
  int threads = 1;
  int ranks_on_gpu = 1;

  /// Collective. Chooses the device and the threads, sets LibTorch up for them, and says what it chose.
  static Resources acquire(const Settings& settings, const Group& group);

  /// Collective. Says how much memory each rank needs, and refuses if that cannot fit, naming the number of ranks
  /// that would. `bytes_at(n)` is what the fullest of n ranks needs.
  void require_memory(const std::function<int64_t(int ranks)>& bytes_at) const;
};

}  // namespace hearsay::dist
