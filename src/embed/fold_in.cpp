#include "embed/fold_in.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/parallel.h"
#include "base/tensors.h"
#include "embed/fit_row.h"

namespace hearsay::embed {
namespace {

using graph::Node;

constexpr int kWalks = 256;

/// How much each resident weighs as a context: for the story, and for its newcomers, who stand one step further off.
struct Contexts {
  std::vector<Node> nodes;
  std::array<std::vector<float>, 2> weights;
  bool has_newcomers = false;
};

Contexts sample_contexts(const Residents& residents, std::vector<graph::Edge> edges, const Settings& settings,
                         int64_t seed) {
  const Node first_newcomer = residents.graph.newcomers(0);
  Contexts contexts{.has_newcomers =
                        std::erase_if(edges, [&](const graph::Edge& edge) { return edge.node >= first_newcomer; }) > 0};
  const graph::WalkView view = residents.walks.view();
  if (edges.empty() || view.story_hops == 0) return contexts;
  std::vector<graph::Slot> slots(edges.size());
  graph::fill_alias_table(edges, settings.weighted, slots.data());

  // A node in the high half, and its nearness in the low.
  std::vector<int64_t> visits;
  for (int number = 0; number < kWalks; ++number) {
    // Every guest takes the same streams, so its row in the corpus does not matter.
    auto walker = graph::Walker::start(view, 0, number, base::Random(seed, base::Purpose::kWalk));
    walker.node = graph::draw(slots.data(), static_cast<uint32_t>(slots.size()), walker.random.next());
    walker.hop = view.hops[walker.hop].next;
    int64_t nearness = settings.context - 1;
    do {
      visits.push_back(int64_t{walker.node} << 32 | nearness);
    } while (--nearness > 0 && walker.step(view));
  }
  std::ranges::sort(visits);
  for (const int64_t visit : visits) {
    if (contexts.nodes.empty() || contexts.nodes.back() != visit >> 32) {
      contexts.nodes.push_back(static_cast<Node>(visit >> 32));
      for (auto& weights : contexts.weights) weights.push_back(0);
    }
    const auto nearness = static_cast<float>(static_cast<int32_t>(visit));
    contexts.weights[0].back() += nearness;
    contexts.weights[1].back() += std::max(nearness - 1, 0.5F);
  }
  return contexts;
}

/// `rows` are those of the contexts, and then of the negatives.
void fit(const Contexts& contexts, const std::vector<const float*>& rows, float negative_mass, int64_t width,
         float* fitted) {
  const auto shares_of = [&](std::vector<float> weights) {
    const float sum = std::reduce(weights.begin(), weights.end());
    for (float& weight : weights) weight /= sum;
    weights.resize(rows.size(), -negative_mass / static_cast<float>(rows.size() - contexts.nodes.size()));
    return weights;
  };
  const std::vector<float> own = shares_of(contexts.weights[0]);
  // The sigmoid's slope is at most 1/4, so the curvature is at most a quarter of this.
  const float bound = weighted_squares(rows, own, width);
  if (bound == 0) return;
  // Above the 8 that the bound guarantees: rows point in many directions, so the true curvature is far lower.
  const float rate = 16 / bound;
  fit_row(rows, own, rate, width, fitted);
  if (contexts.has_newcomers) fit_row(rows, shares_of(contexts.weights[1]), rate, width, fitted + width);
}

}  // namespace

at::Tensor fold_in(const Residents& residents, std::span<const std::vector<graph::Edge>> guests,
                   const Settings& settings, int64_t seed, int threads) {
  std::vector<Contexts> contexts(guests.size());
  base::parallel_for(std::ssize(guests), threads,
                     [&](int64_t i, int) { contexts[i] = sample_contexts(residents, guests[i], settings, seed); });

  std::vector<int64_t> nodes;
  std::vector<int32_t> places(residents.graph.nodes(), -1);
  const auto want = [&](Node node) {
    if (places[node] >= 0) return;
    places[node] = static_cast<int32_t>(nodes.size());
    nodes.push_back(node);
  };
  std::ranges::for_each(residents.negatives, want);
  for (const Contexts& own : contexts) std::ranges::for_each(own.nodes, want);
  const at::Tensor gathered = residents.context.gather(base::to_tensor(nodes)).cpu();

  const int64_t width = gathered.size(1);
  at::Tensor fitted = gathered.new_zeros({2 * std::ssize(guests), width});
  base::parallel_for(std::ssize(guests), threads, [&](int64_t i, int) {
    if (contexts[i].nodes.empty()) return;
    const float* first = gathered.const_data_ptr<float>();
    std::vector<const float*> rows;
    for (const auto listed : {std::span<const Node>(contexts[i].nodes), residents.negatives}) {
      for (const Node node : listed) rows.push_back(first + places[node] * width);
    }
    fit(contexts[i], rows, static_cast<float>(settings.negatives), width, fitted.data_ptr<float>() + 2 * i * width);
  });
  return fitted;
}

}  // namespace hearsay::embed
