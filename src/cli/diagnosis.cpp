#include "cli/diagnosis.h"

#include <ATen/ops/arange.h>

#include <cmath>
#include <map>
#include <set>

#include "base/format.h"
#include "base/parallel.h"
#include "base/system.h"
#include "base/tensors.h"
#include "base/text.h"
#include "dist/gpus.h"
#include "dist/resources.h"
#include "dist/software.h"
#include "embed/kernel.h"
#include "io/json_file.h"

namespace hearsay::cli {
namespace {

constexpr double kKernelTolerance = 1e-3;

RankReport examine(c10::Device device) {
  RankReport rank{.host = base::host_name(),
                  .cores = base::available_cores(),
                  .vector_target = base::vector_target(),
                  .device = device.str(),
                  .nccl = dist::nccl_version()};
  if (device.is_cuda()) {
    const auto gpus = base::gpu::visible();
    rank.gpu = gpus[device.index()].name;
    rank.gpu_id = gpus[device.index()].id;
    for (const base::gpu::Info& gpu : gpus) rank.visible_gpus.push_back(gpu.id);
  }
  const double error = embed::kernel_error({}, device, 16);
  if (std::isfinite(error)) rank.kernel_error = error;
  return rank;
}

void time_all_reduce(const dist::Group& group, c10::Device device, Diagnosis& diagnosis) {
  constexpr int kRepeats = 9;
  auto& result = diagnosis.all_reduce;
  const bool by_nccl = device.is_cuda() && group.connect(device);
  result.backend = by_nccl ? "nccl" : group.size() > 1 ? "mpi" : "none";
  // The values are small whole numbers, so that their sums are exact in any order.
  const at::Tensor pattern = at::arange(1 << 20, at::TensorOptions(at::kFloat).device(device)).remainder(251);
  const at::Tensor expected = pattern.mul(group.size()).add(group.size() * (group.size() - 1) / 2);
  const auto synchronise = [&] { device.is_cuda() ? base::gpu::synchronise() : void(); };
  std::vector<double> seconds;
  bool wrong = false;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    const at::Tensor values = pattern.add(group.rank());
    synchronise();
    group.barrier();
    const base::Stopwatch clock;
    group.all_reduce(values);
    synchronise();
    seconds.push_back(clock.seconds());
    wrong = wrong || !values.equal(expected);
  }
  std::ranges::sort(seconds);
  result.bytes = static_cast<int64_t>(pattern.nbytes());
  result.seconds = seconds[kRepeats / 2];
  result.correct = !group.any(wrong);
}

}  // namespace

Diagnosis diagnose(const dist::Group& group) {
  const c10::Device device = dist::Resources::acquire({.timeout = std::chrono::minutes(2)}, group).device;
  Diagnosis diagnosis;
  for (const std::string& report : group.all_gather(io::to_json(examine(device)).dump()))
    diagnosis.ranks.push_back(io::from_json<RankReport>(io::Json::parse(report)));
  time_all_reduce(group, device, diagnosis);
  return diagnosis;
}

bool Diagnosis::kernels_agree() const {
  return std::ranges::all_of(ranks,
                             [](const RankReport& rank) { return rank.kernel_error.value_or(1) < kKernelTolerance; });
}

std::vector<std::string> Diagnosis::warnings() const {
  std::map<std::string, std::vector<const RankReport*>> by_host;
  for (const RankReport& rank : ranks) {
    if (rank.gpu_id) by_host[rank.host].push_back(&rank);
  }
  std::vector<std::string> found;
  for (const auto& [host, local] : by_host) {
    std::set<std::string> in_use;
    for (const RankReport* rank : local) in_use.insert(*rank->gpu_id);
    const auto sees_all = [&](const RankReport* rank) {
      return std::ranges::includes(std::set(rank->visible_gpus.begin(), rank->visible_gpus.end()), in_use);
    };
    if (!std::ranges::all_of(local, sees_all)) {
      found.push_back(
          base::format("the ranks on {} cannot see each other's GPUs, which slows or breaks NCCL; under Slurm ask for "
                       "--gpus-per-node and --gpu-bind=none, not --gpus-per-task",
                       host));
    }
    if (in_use.size() < local.size()) {
      found.push_back(base::format("{} has {} ranks for {}, so tensors travel through the host, not by NCCL", host,
                                   local.size(), base::counted(std::ssize(in_use), "GPU", "GPUs")));
    }
  }
  return found;
}

std::string Diagnosis::text() const {
  std::string lines = dist::Software::of_this_process().text() + "\n";
  double worst = 0;
  for (size_t r = 0; r < ranks.size(); ++r) {
    const RankReport& rank = ranks[r];
    lines +=
        base::format("rank {}: {}, {} cores, {}, {}{}, {}\n", r, rank.host, rank.cores, rank.vector_target, rank.device,
                     rank.gpu ? " (" + *rank.gpu + ")" : "", rank.nccl ? "NCCL " + *rank.nccl : "no NCCL");
    worst = std::max<double>(worst, rank.kernel_error.value_or(INFINITY));
  }
  lines += all_reduce.backend == "none"
               ? "all-reduce: nothing to send, with one rank\n"
               : base::format("all-reduce: {}; {} MiB in {:.3f} ms by {}\n", all_reduce.correct ? "correct" : "WRONG",
                              all_reduce.bytes >> 20, 1e3 * all_reduce.seconds, all_reduce.backend);
  lines += base::format("kernels: {}; the GPU's, run on the {}, differs from the CPU's by {:.1e}\n",
                        kernels_agree() ? "correct" : "WRONG", ranks[0].gpu ? "GPU" : "host", worst);
  for (const std::string& warning : warnings()) lines += base::format("warning: {}\n", warning);
  return lines;
}

std::string Diagnosis::json() const {
  io::Json all{{"software", io::to_json(dist::Software::of_this_process())},
               {"nccl", io::to_json(ranks[0].nccl)},
               {"ranks", io::to_json(ranks)}};
  all["all_reduce"] = {{"backend", all_reduce.backend},
                       {"bytes", all_reduce.bytes},
                       {"seconds", all_reduce.seconds},
                       {"correct", all_reduce.correct}};
  all["kernels_agree"] = kernels_agree();
  all["warnings"] = warnings();
  return io::dump(all);
}

}  // namespace hearsay::cli
