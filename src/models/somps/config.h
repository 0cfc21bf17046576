#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/schema.h"
#include "corpus/schema.h"

namespace hearsay::models::somps {

enum class Variant { kFull, kSig, kPns };
enum Branch : size_t { kShares, kReposts };
constexpr std::array kBranches{kShares, kReposts};
inline const std::array<std::string, 2> kBranchNames{"shares", "reposts"};

/// The `model.*` settings of SOMPS-Net. The sizes are the paper's, where it gives them.
struct Config {
  Variant variant = Variant::kFull;
  double dropout = 0.5;

  /// By branch: the kinds of post that it reads, and the most users in its graph.
  std::array<std::vector<corpus::Kind>, 2> kinds{{{corpus::Kind::kShare}, {corpus::Kind::kRepost}}};
  std::array<int64_t, 2> slots{32, 16};

  int64_t max_tokens = 20;
  int64_t word_dimensions = 100;
  int64_t lstm_units = 100;

  int64_t graph_layers = 3;
  int64_t graph_width = 16;

  int64_t heads = 16;
  int64_t key_width = 4;
  int64_t value_width = 12;
  int64_t branch_width = 200;

  int64_t statistics_width = 64;
  int64_t max_tags = 100;
  int64_t max_publishers = 100;
  int64_t min_stories = 5;
  double shrinkage = 5;

  void declare(base::Schema& schema);
  bool has_graphs() const { return variant != Variant::kPns; }
  bool has_statistics() const { return variant != Variant::kSig; }
};

}  // namespace hearsay::models::somps
