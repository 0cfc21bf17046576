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

/// The group, the device and the threads that one rank computes with.
struct Resources {
  Group group;
  c10::Device device = c10::kCPU;
  int threads = 1;
  int ranks_on_gpu = 1;

  /// Collective. Chooses the device and the threads, configures LibTorch for them, and logs the choice.
  static Resources acquire(const Settings& settings, const Group& group);

  /// Collective. Logs the memory that each rank needs. If that does not fit, it throws an InputError that says how many
  /// ranks would suffice. `bytes_at(n)` is the most that any rank needs when there are n ranks.
  void require_memory(const std::function<int64_t(int ranks)>& bytes_at) const;
};

}  // namespace hearsay::dist
