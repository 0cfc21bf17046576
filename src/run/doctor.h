#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dist/group.h"

namespace hearsay::run {

struct RankReport {
  std::string host;
  int cores = 0;
  std::string vector_target;
  std::string device;
  /// The GPU's name and id, and the ids of all that the rank can see. Empty without one.
  std::string card;
  std::string card_id;
  std::vector<std::string> visible_cards;
  /// Empty in a build without CUDA.
  std::string nccl;
  /// Of the GPU kernel against the CPU's; nothing if it is not finite.
  std::optional<double> kernel_error;
};

struct Diagnosis {
  std::vector<RankReport> ranks;
  struct {
    std::string backend;
    int64_t bytes = 0;
    double seconds = 0;
    bool correct = false;
  } all_reduce;

  bool kernels_agree() const;
  /// Of what works, but not as well as it could.
  std::vector<std::string> warnings() const;
  std::string text() const;
  std::string json() const;
};

/// Collective. Tries the devices that a run would choose, a sum over all ranks, and the embedding kernels.
Diagnosis diagnose(const dist::Group& group);

}  // namespace hearsay::run
