#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>
#include <vector>

#include "base/parallel.h"
#include "base/tensors.h"
#include "embed/embedding.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "embed/fold_in.cpp"
#include <hwy/foreach_target.h>
// These follow foreach_target.h, which includes this file again for each target.
#include <hwy/contrib/dot/dot-inl.h>
#include <hwy/contrib/math/math-inl.h>

#include "base/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearsay::embed::HWY_NAMESPACE {
namespace {

using namespace base::HWY_NAMESPACE;

/// Σ |weights[i]| × |rows[i]|².
float weighted_squares(std::span<const float* const> rows, std::span<const float> weights, int64_t width) {
  float sum = 0;
  for (size_t i = 0; i < rows.size(); ++i)
    sum += std::abs(weights[i]) * hn::Dot::Compute<0>(Floats(), rows[i], rows[i], width);
  return sum;
}

/// Fits one input row, which starts at zero, to fixed context rows by gradient ascent on the skip-gram objective. A row
/// with a negative weight is a negative sample.
void fit_row(std::span<const float* const> listed, std::span<const float> listed_weights, float rate, int64_t width,
             float* fitted) {
  constexpr int kSteps = 60;
  // The rows of a block this small are still in the L1 cache when add_rows() reads them again.
  constexpr size_t kBlock = 32;
  std::vector<const float*> rows(listed.begin(), listed.end());
  std::vector<float> weights(listed_weights.begin(), listed_weights.end());
  rows.resize(hwy::RoundUpTo(rows.size(), kBlock), rows[0]);
  weights.resize(rows.size());
  std::vector<float> before(width);
  const Floats d;
  const Vector one = hn::Set(d, 1);
  const Vector limit = hn::Set(d, 30);
  for (int step = 0; step < kSteps; ++step) {
    std::copy_n(fitted, width, before.begin());
    for (size_t first = 0; first < rows.size(); first += kBlock) {
      float factors[kBlock];
      dot_rows(before.data(), &rows[first], kBlock, width, factors);
      for (size_t i = 0; i < kBlock; i += kLanes) {
        // The factor is weight × sigmoid(-score) for a context, and weight × sigmoid(score) for a negative.
        const Vector weight = hn::LoadU(d, &weights[first + i]);
        const Vector score = hn::Clamp(hn::LoadU(d, factors + i), hn::Neg(limit), limit);
        const Vector odds = hn::Exp(d, hn::IfNegativeThenElse(weight, hn::Neg(score), score));
        hn::StoreU(hn::Div(weight, hn::Add(one, odds)), d, factors + i);
      }
      add_rows(fitted, rate, &rows[first], factors, kBlock, width);
    }
  }
}

}  // namespace
}  // namespace hearsay::embed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearsay::embed {
namespace {

using graph::Node;

HWY_EXPORT(weighted_squares);
HWY_EXPORT(fit_row);

constexpr int kWalks = 256;
constexpr int32_t kNoIndex = -1;

/// Each training node's weight as a context: [0] for the story, and [1] for its unseen users, one step further away.
struct Contexts {
  std::vector<Node> nodes;
  std::array<std::vector<float>, 2> weights;
  bool has_unseen_users = false;
};

/// `index_of` is scratch space with an entry for each node. It is all kNoIndex before and after the call.
Contexts sample_contexts(const Embedding& trained, std::vector<graph::Edge> edges, std::vector<int32_t>& index_of) {
  const Settings& settings = trained.settings;
  const Node first_unseen = trained.graph->unseen_users(0);
  Contexts contexts{.has_unseen_users =
                        std::erase_if(edges, [&](const graph::Edge& edge) { return edge.node >= first_unseen; }) > 0};
  const graph::WalkView view = trained.walks.view();
  if (edges.empty() || view.story_hops == 0) return contexts;
  std::vector<graph::Slot> slots(edges.size());
  if (!settings.weighted) std::ranges::fill(edges | std::views::transform(&graph::Edge::weight), 1);
  graph::fill_alias_table(edges, slots.data());

  // Every held-out story uses the same random streams, so its row in the corpus does not affect the result.
  std::vector<graph::Walker> walkers(kWalks);
  for (int number = 0; graph::Walker& walker : walkers) {
    walker = graph::Walker::start(view, 0, number++, base::Random(trained.seed, base::Purpose::kWalk));
    walker.node = graph::draw(slots.data(), static_cast<uint32_t>(slots.size()), walker.random.next());
    walker.hop = view.hops[walker.hop].next;
  }
  // Each step is likely to miss the cache, so the walks are interleaved to overlap the misses.
  for (int64_t distance = 1; distance < settings.context; ++distance) {
    const auto nearness = static_cast<float>(settings.context - distance);
    for (const graph::Walker& walker : walkers) {
      int32_t& index = index_of[walker.node];
      if (index == kNoIndex) {
        index = static_cast<int32_t>(contexts.nodes.size());
        contexts.nodes.push_back(walker.node);
        for (auto& weights : contexts.weights) weights.push_back(0);
      }
      contexts.weights[0][index] += nearness;
      contexts.weights[1][index] += std::max(nearness - 1, 0.5F);
      __builtin_prefetch(walker.next_slot(view));
    }
    size_t alive = 0;
    for (graph::Walker walker : walkers) {
      if (walker.step(view)) walkers[alive++] = walker;
    }
    walkers.resize(alive);
  }
  for (const Node node : contexts.nodes) index_of[node] = kNoIndex;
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
  const float bound = HWY_DYNAMIC_DISPATCH(weighted_squares)(rows, own, width);
  if (bound == 0) return;
  // The bound guarantees convergence up to 8 / bound. Rows point in many directions, so twice that is safe in practice.
  const float rate = 16 / bound;
  HWY_DYNAMIC_DISPATCH(fit_row)(rows, own, rate, width, fitted);
  if (contexts.has_unseen_users)
    HWY_DYNAMIC_DISPATCH(fit_row)(rows, shares_of(contexts.weights[1]), rate, width, fitted + width);
}

}  // namespace

at::Tensor Embedding::fit_rows(std::span<const std::vector<graph::Edge>> held_out) {
  if (negatives_.empty()) negatives_ = sample_negatives();
  const int threads = resources.threads;
  // An explanation passes many consecutive copies of a story with the same users. Only the first is fitted.
  const auto repeats = [&](int64_t i) {
    const auto same = [](graph::Edge a, graph::Edge b) { return a.node == b.node && a.weight == b.weight; };
    return i > 0 && std::ranges::equal(held_out[i], held_out[i - 1], same);
  };
  std::vector<Contexts> sampled(held_out.size());
  std::vector<std::vector<int32_t>> scratch(threads);
  const auto scratch_of = [&](int worker) -> std::vector<int32_t>& {
    scratch[worker].resize(graph->nodes(), kNoIndex);
    return scratch[worker];
  };
  base::parallel_for(std::ssize(held_out), threads, [&](int64_t i, int worker) {
    if (!repeats(i)) sampled[i] = sample_contexts(*this, held_out[i], scratch_of(worker));
  });

  std::vector<int64_t> nodes;
  std::vector<int32_t>& index_of = scratch_of(0);
  const auto request = [&](Node node) {
    if (index_of[node] != kNoIndex) return;
    index_of[node] = static_cast<int32_t>(nodes.size());
    nodes.push_back(node);
  };
  std::ranges::for_each(negatives_, request);
  for (const Contexts& own : sampled) std::ranges::for_each(own.nodes, request);
  const at::Tensor gathered = contexts.gather(base::to_tensor(nodes)).cpu();

  const int64_t width = gathered.size(1);
  at::Tensor fitted = gathered.new_zeros({2 * std::ssize(held_out), width});
  base::parallel_for(std::ssize(held_out), threads, [&](int64_t i, int) {
    if (sampled[i].nodes.empty()) return;
    const float* first = gathered.const_data_ptr<float>();
    std::vector<const float*> rows;
    for (const auto listed : {std::span<const Node>(sampled[i].nodes), std::span<const Node>(negatives_)}) {
      for (const Node node : listed) rows.push_back(first + index_of[node] * width);
    }
    fit(sampled[i], rows, static_cast<float>(settings.negatives), width, fitted.data_ptr<float>() + 2 * i * width);
  });
  float* pair = fitted.data_ptr<float>();
  for (int64_t i = 0; i < std::ssize(held_out); ++i, pair += 2 * width) {
    if (repeats(i)) std::copy_n(pair - 2 * width, 2 * width, pair);
  }
  return fitted;
}

}  // namespace hearsay::embed
#endif
