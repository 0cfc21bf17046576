#include "embed/proximity.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/parallel.h"
#include "graph/accumulator.h"

namespace hearsay::embed {
namespace {

using graph::Edge;
using graph::Node;

constexpr int64_t kLongestRow = 256;
/// A node passes its probability on through this many edges, and through its share of the second number.
constexpr float kSampledEdges = 32;
constexpr float kSharedEdges = 1024;

/// Moves the `most` largest sums to `out`.
void take(graph::Accumulator& sums, std::vector<Edge>& out, int64_t most) {
  out.clear();
  sums.drain([&](Edge sum) {
    if (sum.weight > 0) out.push_back(sum);
  });
  if (std::ssize(out) <= most) return;
  std::ranges::nth_element(out, out.begin() + most, std::greater(), &Edge::weight);
  out.resize(most);
}

/// One thread's state. It follows all the walks from a node at once, as a distribution over nodes.
class Diffusion {
 public:
  Diffusion(const graph::WalkGraph& walks, Node anchors)
      : view_(walks.view()),
        weighted_(walks.weighted),
        anchors_(anchors),
        nodes_(static_cast<Node>(walks.is_linked.size())) {}

  std::span<const Edge> from(Node start, base::Random random) {
    const int32_t first = start < view_.stories ? 0 : view_.story_hops;
    const int32_t hops = start < view_.stories ? view_.story_hops : view_.user_hops;
    for (int32_t hop = first; hop < first + hops; ++hop) {
      pass_on({start, 1 / static_cast<float>(hops)}, hop, /*is_exact=*/true, random);
      if (arrives(hop)) continue;
      take(moving_, frontier_, INT64_MAX);
      go_on(view_.hops[hop].next, random);
    }
    take(arrived_, frontier_, kLongestRow);
    return frontier_;
  }

  std::span<const Edge> from(std::span<const Edge> edges, Node first_unseen, base::Random random) {
    const auto weight_of = [&](const Edge& edge) { return weighted_ ? edge.weight : 1; };
    double total = 0;
    for (const Edge& edge : edges) total += weight_of(edge);
    for (int32_t hop = 0; hop < view_.story_hops; ++hop) {
      frontier_.clear();
      for (const Edge& edge : edges) {
        if (edge.node < first_unseen)
          frontier_.push_back({edge.node, static_cast<float>(weight_of(edge) / total / view_.story_hops)});
      }
      go_on(view_.hops[hop].next, random);
    }
    take(arrived_, frontier_, kLongestRow);
    return frontier_;
  }

 private:
  bool arrives(int32_t hop) const { return anchors_ > view_.stories || view_.hops[hop].next < view_.story_hops; }

  /// Moves the frontier on, from this hop, until it arrives at the anchors.
  void go_on(int32_t hop, base::Random& random) {
    for (;; hop = view_.hops[hop].next) {
      for (const Edge& at : frontier_) pass_on(at, hop, /*is_exact=*/false, random);
      if (arrives(hop)) return;
      take(moving_, frontier_, kLongestRow);
    }
  }

  /// Each slot of an alias table holds an equal share of the probability, so any run of slots is a fair sample.
  void pass_on(Edge at, int32_t hop, bool is_exact, base::Random& random) {
    graph::Accumulator& to = arrives(hop) ? arrived_ : moving_;
    const int64_t* range = view_.offsets + view_.hops[hop].relation_start + at.node;
    const auto degree = static_cast<uint32_t>(range[1] - range[0]);
    const uint32_t count =
        is_exact ? degree : std::min(degree, static_cast<uint32_t>(kSampledEdges + at.weight * kSharedEdges));
    const float share = at.weight / static_cast<float>(count) * 0x1p-32F;
    for (uint32_t i = 0, place = count < degree ? random.below(degree) : 0; i < count; ++i) {
      const graph::Slot& slot = view_.slots[range[0] + place];
      to.add(slot.node, share * static_cast<float>(slot.threshold));
      to.add(slot.alias, share * static_cast<float>(UINT32_MAX - slot.threshold));
      place = place + 1 == degree ? 0 : place + 1;
    }
  }

  graph::WalkView view_;
  bool weighted_;
  Node anchors_;
  Node nodes_;
  graph::Accumulator moving_{nodes_};
  graph::Accumulator arrived_{anchors_};
  std::vector<Edge> frontier_;
};

/// `row_of(diffusion, i)` gives row i.
template <class RowOf>
graph::Csr diffuse(const graph::WalkGraph& walks, Node anchors, int64_t count, int threads, RowOf row_of) {
  constexpr int64_t kChunk = 128;
  std::vector<graph::Csr> chunks((count + kChunk - 1) / kChunk);
  std::vector<std::optional<Diffusion>> workers(threads);
  base::parallel_for(std::ssize(chunks), threads, [&](int64_t chunk, int worker) {
    if (!workers[worker]) workers[worker].emplace(walks, anchors);
    for (int64_t i = chunk * kChunk; i < std::min((chunk + 1) * kChunk, count); ++i) {
      chunks[chunk].edges.append_range(row_of(*workers[worker], i));
      chunks[chunk].close();
    }
  });
  size_t entries = 0;
  for (const graph::Csr& chunk : chunks) entries += chunk.edges.size();
  graph::Csr rows;
  rows.edges.reserve(entries);
  for (graph::Csr& chunk : chunks) rows.append(std::exchange(chunk, {}));
  return rows;
}

}  // namespace

graph::Csr proximity(const graph::WalkGraph& walks, Node anchors, std::span<const Node> starts, base::Random random,
                     int threads) {
  return diffuse(walks, anchors, std::ssize(starts), threads,
                 [&](Diffusion& diffusion, int64_t i) { return diffusion.from(starts[i], random.keyed(starts[i])); });
}

graph::Csr proximity(const graph::WalkGraph& walks, std::span<const std::vector<Edge>> stories, Node first_unseen,
                     base::Random random, int threads) {
  return diffuse(walks, walks.stories, std::ssize(stories), threads,
                 [&](Diffusion& diffusion, int64_t i) { return diffusion.from(stories[i], first_unseen, random); });
}

}  // namespace hearsay::embed
