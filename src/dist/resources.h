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
  /// Call it before any long work on one rank, such as reading a file for its checksum.
  void apply_timeout(const Group& group) const;
};

/// The group, the device and the threads that one rank computes with.
struct Resources {
  Group group;
  c10::Device device = c10::kCPU;
  int threads = 1;
  int ranks_on_gpu = 1;
  /// What each rank may take, if other groups of the job share its GPU or its host.
  std::optional<int64_t> memory_budget;

  /// Collective. Chooses the device and the threads, configures LibTorch for them, and logs the choice.
  static Resources acquire(const Settings& settings, const Group& group);

  /// Collective. The least that any rank can have of its device's free memory.
  int64_t free_memory() const;
  /// Collective. Logs the memory that each rank needs. If that does not fit, it throws an InputError that says how many
  /// ranks would suffice. `bytes_at(n)` is the most that any rank needs when there are n ranks.
  void require_memory(const std::function<int64_t(int ranks)>& bytes_at) const;
};

}  // namespace hearsay::dist
