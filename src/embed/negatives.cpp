#include <cmath>

#include "embed/embedding.h"
#include "graph/alias.h"

namespace hearsay::embed {

std::vector<float> count_visits(const graph::WalkGraph& walks, std::span<const graph::Node> starts,
                                const dist::Placement& placement, const Settings& settings, int64_t seed) {
  std::vector<float> visits(placement.held.size());
  for (const graph::Node node : starts) visits[placement.local[node]] = 1;
  const int64_t sample = std::min<int64_t>(std::ssize(starts), std::max<int64_t>(std::ssize(starts) / 32, 8192));
  const graph::WalkView view = walks.view();
  const base::Random random(seed, base::Purpose::kWalkOrder);
  for (const graph::Node start : starts.first(sample)) {
    auto walker = graph::Walker::start(view, start, static_cast<uint32_t>(start), random);
    for (int64_t step = 1; step < settings.walk_length && walker.step(view); ++step) {
      const int32_t place = placement.local[walker.node];
      if (place >= 0) visits[place] += static_cast<float>(starts.size()) / static_cast<float>(sample);
    }
  }
  return visits;
}

std::vector<graph::Slot> negatives_table(std::span<const float> visits) {
  std::vector<graph::Edge> weights;
  for (graph::Node row = 0; row < std::ssize(visits); ++row) {
    if (visits[row] > 0) weights.push_back({row, std::pow(visits[row], 0.75F)});
  }
  std::vector<graph::Slot> slots(weights.size());
  graph::fill_alias_table(weights, slots.data());
  return slots;
}

}  // namespace hearsay::embed
