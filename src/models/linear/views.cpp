#include "models/linear/views.h"

#include <algorithm>
#include <bit>

#include "base/format.h"

namespace hearsay::models::linear {

using corpus::EvidenceSet;

Views::Views(std::span<const EvidenceSet> training, EvidenceSet wanted)
    : told_apart_(corpus::usual_evidence(training) & wanted) {
  const auto usual = static_cast<EvidenceSet>(told_apart_);
  // Whether `view` has one of `kinds` without any of the kinds that always come with it.
  const auto breaks = [&](EvidenceSet view, EvidenceSet kinds, EvidenceSet companions) {
    return (view & kinds) != 0 && (usual & companions) != 0 && (view & companions) == 0;
  };
  for (EvidenceSet view = 1; view <= usual; ++view) {
    if ((view & ~usual) != 0 || breaks(view, corpus::kHasSpreaders | corpus::kHasProfiles, corpus::kHasOrigin) ||
        breaks(view, corpus::kHasTimes, corpus::kHasReplies | corpus::kHasSpreaders))
      continue;
    const auto stories = std::ranges::count_if(training, [&](EvidenceSet story) { return (view & ~story) == 0; });
    if (10 * stories >= std::ssize(training)) views_.push_back(view);
  }
  std::ranges::stable_sort(views_, std::greater(), [](uint64_t view) { return std::popcount(view); });
}

size_t Views::richest_for(EvidenceSet story) const {
  size_t view = 0;
  while (!covers(story, view)) ++view;
  return view;
}

std::string Views::name_in(size_t view, const std::string& name) const {
  return view == 0 ? name : base::format("view{}/{}", views_[view], name);
}

void Views::load_state_dict(const checkpoint::StateDict& state) {
  if (!state.contains("sets")) return;
  told_apart_ = state.get<int64_t>("told_apart");
  views_ = state.get<checkpoint::StateDict::Integers>("sets");
}

}  // namespace hearsay::models::linear
