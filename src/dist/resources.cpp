#include "dist/resources.h"

#include <ATen/Parallel.h>

#include <algorithm>

#include "base/error.h"
#include "base/format.h"
#include "base/parallel.h"
#include "base/process_hooks.h"
#include "base/progress.h"
#include "base/system.h"
#include "dist/gpus.h"

namespace hearsay::dist {
namespace {

std::string gigabytes(int64_t bytes) { return base::format("{:.2f} GB", static_cast<double>(bytes) / 1e9); }

/// Ranks that are not bound to cores of their own divide the ones that they share.
int default_threads(const Group& group) {
  const std::string own = base::host_name() + base::core_list();
  return std::max<int>(1, base::available_cores() / std::ranges::count(group.all_gather(own), own));
}

/// Selects a GPU if every rank has one. Returns a remark on the choice, for the log.
std::string take_gpu(DeviceChoice wanted, Resources& resources) {
  const GpuChoice choice = choose_gpu(resources.group);
  if (!choice.obstacle.empty()) {
    if (wanted == DeviceChoice::kCuda) throw InputError("device=cuda: {}", choice.obstacle);
    return nccl_version() ? base::format(" ({})", choice.obstacle) : "";
  }
  resources.device = c10::Device(c10::kCUDA, static_cast<c10::DeviceIndex>(choice.index));
  resources.ranks_on_gpu = choice.ranks_on_gpu;
  const bool is_shared = resources.group.max(choice.ranks_on_gpu) > 1;
  return base::format(" ({}{})", choice.visible[choice.index].name,
                      is_shared ? "; ranks share a GPU, so tensors travel through the host" : "");
}

}  // namespace

void Settings::declare(base::Schema& schema) {
  schema.add("device", device, {"auto", "cpu", "cuda"}, "`auto` takes a GPU if every rank has one");
  schema.add("threads", threads, {1, 4096}, "Threads a rank; by default the ranks divide the cores");
  schema.add("timeout", timeout, "How long ranks wait for one that does not answer, before the run ends");
}

void Settings::apply_timeout(const Group& group) const {
  if (timeout < std::chrono::seconds(1)) throw InputError("timeout: expected at least 1s");
  group.set_time_limit(timeout);
}

Resources Resources::acquire(const Settings& settings, const Group& group) {
  settings.apply_timeout(group);
  Resources resources{group, c10::kCPU, static_cast<int>(settings.threads.value_or(default_threads(group)))};
  const std::string remark = settings.device == DeviceChoice::kCpu ? "" : take_gpu(settings.device, resources);
  at::set_num_threads(resources.threads);
  base::process_hooks.before_computing(resources.threads);
  base::note("device: {}{}; ranks: {}; threads a rank: {}", resources.device.str(), remark, group.size(),
             resources.threads);
  return resources;
}

int64_t Resources::free_memory() const {
  const int64_t own =
      device.is_cuda() ? base::gpu::free_memory() / ranks_on_gpu : base::available_memory() / group.local_size();
  return -group.max(-std::min(own, memory_budget.value_or(own)));
}

void Resources::require_memory(const std::function<int64_t(int)>& bytes_at) const {
  constexpr int kMostRanks = 1024;
  const int64_t free_bytes = free_memory();
  const int64_t needed = bytes_at(group.size());
  base::note("memory: the tables need {} a rank, of {} free", gigabytes(needed), gigabytes(free_bytes));
  if (needed <= free_bytes) return;
  int too_few = group.size();
  int enough = kMostRanks + 1;
  while (enough - too_few > 1) {
    const int middle = (too_few + enough) / 2;
    (bytes_at(middle) <= free_bytes ? enough : too_few) = middle;
  }
  throw InputError(
      "the tables need {} a rank, and only {} is free. {}. Fewer embed.dimensions or a higher "
      "graph.min_user_degree would need less",
      gigabytes(needed), gigabytes(free_bytes),
      enough <= kMostRanks ? base::format("They would fit on {} ranks with that much each", enough)
                           : "No number of ranks would do, since each holds the rows that they share");
}

}  // namespace hearsay::dist
