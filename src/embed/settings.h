#pragma once

#include <optional>
#include <vector>

#include "base/schema.h"
#include "graph/metapath.h"

namespace hearsay::embed {

enum class Init { kRandom, kFactorisation };
enum class Export { kAll, kStories };
enum class Coupling { kFrozen, kAlternate, kFinetune };

struct Settings {
  std::vector<graph::Metapath> metapaths{graph::Metapath::parse("user -spread- story -spread- user")};
  bool weighted = true;
  bool tie_users = true;
  Init init = Init::kFactorisation;
  int64_t dimensions = 256;
  std::optional<int64_t> epochs;
  int64_t walks_per_node = 5;
  std::optional<int64_t> max_walks;
  int64_t walk_length = 100;
  int64_t context = 7;
  int64_t negatives = 3;
  int64_t shared_negatives = 4;
  double lr = 0.008;
  std::optional<int64_t> round;
  Coupling coupling = Coupling::kFrozen;
  Export exported = Export::kAll;

  void declare(base::Schema& schema);
  /// `epochs`, or its default. After a factorisation walks do not raise the probe, so none are taken unless asked for.
  int64_t walk_epochs() const { return epochs.value_or(init == Init::kRandom ? 2 : max_walks ? 1 : 0); }
};

}  // namespace hearsay::embed
