#include "embed/fold_in.h"

#include <array>
#include <cmath>
#include <map>

#include "base/parallel.h"
#include "base/tensors.h"
#include "embed/rule.h"

namespace hearsay::embed {
namespace {

using graph::Node;

constexpr int kWalks = 256;
constexpr int64_t kGuestsAtOnce = 32;

/// How much each resident weighs as a context: for the story, and for its newcomers, who stand one step further off.
using Contexts = std::map<Node, std::array<float, 2>>;

Contexts sample_contexts(const Residents& residents, Node story, const Settings& settings, int64_t seed) {
  std::vector<graph::Edge> known;
  for (const graph::Edge& edge : residents.graph.spreaders.of(story)) {
    if (edge.node != residents.graph.newcomers(story)) known.push_back(edge);
  }
  const graph::WalkView view = residents.walks.view();
  if (known.empty() || view.story_hops == 0) return {};
  std::vector<graph::Slot> slots(known.size());
  graph::fill_alias_table(known, settings.weighted, slots.data());

  Contexts contexts;
  for (int number = 0; number < kWalks; ++number) {
    // Every guest takes the same streams, so its row in the corpus does not matter.
    auto walker = graph::Walker::start(view, 0, number, base::Random(seed, base::Purpose::kWalk));
    walker.node = graph::draw(slots.data(), static_cast<uint32_t>(slots.size()), walker.random.next());
    walker.hop = view.hops[walker.hop].next;
    auto weight = static_cast<float>(settings.context - 1);
    do {
      contexts[walker.node][0] += weight;
      contexts[walker.node][1] += std::max(weight - 1, 0.5F);
    } while (--weight > 0 && walker.step(view));
  }
  return contexts;
}

/// Two rows, by gradient ascent from zero.
at::Tensor fit(const Contexts& contexts, const at::Tensor& positives, const at::Tensor& negatives,
               double negative_mass) {
  at::Tensor fitted = positives.new_zeros({2, positives.size(1)});
  if (contexts.empty()) return fitted;
  std::vector<float> listed;
  for (const auto& [node, weights] : contexts) listed.insert(listed.end(), weights.begin(), weights.end());
  at::Tensor wanted = base::to_tensor(listed).view({-1, 2}).t();
  wanted = wanted.div(wanted.sum(1, true));
  const double negative_weight = negative_mass / static_cast<double>(negatives.size(0));
  // The sigmoid's slope is at most 1/4, so the curvature is at most a quarter of this.
  const double bound = wanted[0].dot(positives.square().sum(1)).item<double>() +
                       negative_weight * negatives.square().sum().item<double>();
  if (bound == 0) return fitted;
  // Above the 8 that the bound guarantees: rows point in many directions, so the true curvature is far lower.
  const double rate = 16 / bound;
  for (int step = 0; step < 60; ++step) {
    const at::Tensor attraction = fitted.mm(positives.t()).neg_().sigmoid_().mul_(wanted);
    const at::Tensor repulsion = fitted.mm(negatives.t()).sigmoid_();
    fitted.addmm_(attraction, positives, 1, rate).addmm_(repulsion, negatives, 1, -rate * negative_weight);
  }
  return fitted;
}

}  // namespace

void fold_in(const Residents& residents, const Settings& settings, int64_t seed, int threads, const Table& input) {
  const dist::Group& group = input.placement().group;
  std::vector<Node> guests;
  for (Node story = 0; story < residents.graph.stories(); ++story) {
    if (residents.graph.is_guest[story]) guests.push_back(story);
  }
  for (int64_t first = 0; first < std::ssize(guests); first += kGuestsAtOnce * group.size()) {
    const auto [begin, end] = group.share(std::min(kGuestsAtOnce * group.size(), std::ssize(guests) - first));
    const auto own = std::span(guests).subspan(first + begin, end - begin);
    std::vector<Contexts> contexts;
    std::vector<int64_t> nodes;
    std::vector<int64_t> starts;
    std::vector<int64_t> targets;
    for (const Node story : own) {
      starts.push_back(std::ssize(nodes));
      contexts.push_back(sample_contexts(residents, story, settings, seed));
      for (const auto& [node, weights] : contexts.back()) nodes.push_back(node);
      targets.insert(targets.end(), {story, residents.graph.newcomers(story)});
    }
    const at::Tensor rows = residents.context.gather(base::to_tensor(nodes)).cpu();
    const at::Tensor fitted = rows.new_empty({std::ssize(own), 2, input.width()});
    base::parallel_for(std::ssize(own), threads, [&](int64_t i, int) {
      // A copy, since the matrix library rounds differently at another alignment.
      const at::Tensor positives = rows.narrow(0, starts[i], std::ssize(contexts[i])).clone();
      fitted[i].copy_(fit(contexts[i], positives, residents.negatives, static_cast<double>(settings.negatives)));
    });
    input.assign(group.all_gather(base::to_tensor(targets)), group.all_gather(fitted.flatten(0, 1)));
  }
}

}  // namespace hearsay::embed
