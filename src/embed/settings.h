#pragma once

#include <optional>
#include <vector>

#include "base/schema.h"
#include "graph/metapath.h"

namespace hearsay::embed {

enum class Coupling { kFrozen, kAlternate, kFinetune };

struct Settings {
  std::vector<graph::Metapath> metapaths{graph::Metapath::parse("user -spread- story -spread- user")};
  bool weighted = true;
  int64_t dimensions = 256;
  int64_t epochs = 2;
  int64_t walks_per_node = 5;
  std::optional<int64_t> max_walks;
  int64_t walk_length = 100;
  int64_t context = 7;
  int64_t negatives = 3;
  int64_t shared_negatives = 8;
  double lr = 0.01;
  std::optional<int64_t> round;
  Coupling coupling = Coupling::kFrozen;

  void declare(base::Schema& schema);
};

}  // namespace hearsay::embed
