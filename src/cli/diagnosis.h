#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dist/group.h"
#include "io/json_keys.h"

namespace hearsay::cli {

struct RankReport {
  std::string host;
  int cores = 0;
  std::string vector_target;
  std::string device;
  /// The name and the id of the rank's GPU, and the ids of all the GPUs that it can see.
  std::optional<std::string> gpu;
  std::optional<std::string> gpu_id;
  std::vector<std::string> visible_gpus;
  /// Empty in a build without CUDA.
  std::optional<std::string> nccl;
  /// How far the GPU's embedding kernel is from the CPU's. Empty if that is not finite.
  std::optional<double> kernel_error;

  void serialise(auto json) {
    HEARSAY_JSON_KEYS(json, host, cores, vector_target, device);
    json("card", gpu);
    json("card_id", gpu_id);
    json("visible_cards", visible_gpus);
    HEARSAY_JSON_KEYS(json, nccl, kernel_error);
  }
};

/// What `doctor` finds.
struct Diagnosis {
  std::vector<RankReport> ranks;
  struct {
    std::string backend;
    int64_t bytes = 0;
    double seconds = 0;
    bool correct = false;
  } all_reduce;

  bool kernels_agree() const;
  /// Describes any placement of the ranks that works, but is slower than it could be.
  std::vector<std::string> warnings() const;
  std::string text() const;
  std::string json() const;
};

/// Collective. Tries the devices that a run would choose, a sum over all ranks, and the embedding kernels.
Diagnosis diagnose(const dist::Group& group);

}  // namespace hearsay::cli
