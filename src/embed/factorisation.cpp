#include "embed/factorisation.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/embedding_bag.h>
#include <ATen/ops/linalg_eigh.h>
#include <ATen/ops/linalg_qr.h>
#include <ATen/ops/zeros.h>

#include <cmath>
#include <ranges>

#include "base/tensors.h"
#include "embed/proximity.h"
#include "graph/all_gather.h"

namespace hearsay::embed {
namespace {

using graph::Csr;
using graph::Edge;
using graph::Node;

/// A pair that never meets has a PMI of minus infinity, so scores are clipped at minus this. A linear probe on
/// Weibo's stories outside the test set is level from 2.3 to 7, and loses 0.03 at the usual 0.
constexpr float kFloor = 4.6F;

base::Random sampling(const Embedding& embedding) {
  return {static_cast<uint64_t>(embedding.seed), base::Purpose::kWalk};
}

/// A sparse matrix that multiplies dense ones.
class Sparse {
 public:
  explicit Sparse(const Csr& rows)
      : offsets_(base::to_tensor(rows.offsets)),
        columns_(at::empty({std::ssize(rows.edges)}, at::kLong)),
        values_(at::empty({std::ssize(rows.edges)}, at::kFloat)) {
    std::ranges::transform(rows.edges, columns_.data_ptr<int64_t>(), &Edge::node);
    std::ranges::transform(rows.edges, values_.data_ptr<float>(), &Edge::weight);
  }

  at::Tensor operator*(const at::Tensor& dense) const {
    constexpr int64_t kSum = 0;
    return std::get<0>(at::embedding_bag(dense.contiguous(), columns_, offsets_, /*scale_grad_by_freq=*/false, kSum,
                                         /*sparse=*/false, values_, /*include_last_offset=*/true));
  }

 private:
  at::Tensor offsets_, columns_, values_;
};

/// Replaces each entry with `value(row, edge)`, and keeps it if that is positive.
template <class Value>
Csr mapped(const Csr& rows, Value value) {
  Csr kept;
  kept.edges.reserve(rows.edges.size());
  for (Node row = 0; row < rows.size(); ++row) {
    for (const Edge& edge : rows.of(row)) {
      if (const float weight = value(row, edge); weight > 0) kept.edges.push_back({edge.node, weight});
    }
    kept.close();
  }
  return kept;
}

/// Scales each row to a sum of 1.
Csr normalised(Csr rows) {
  for (Node row = 0; row < rows.size(); ++row) {
    const auto edges = std::span(rows.edges).subspan(rows.offsets[row], rows.of(row).size());
    double sum = 0;
    for (const Edge& edge : edges) sum += edge.weight;
    for (Edge& edge : edges) edge.weight = static_cast<float>(edge.weight / sum);
  }
  return rows;
}

at::Tensor frequency_in(const Csr& proximity) {
  std::vector<double> sums(proximity.size());
  for (const Edge& edge : proximity.edges) sums[edge.node] += edge.weight;
  const at::Tensor all = base::to_tensor(sums);
  return all.div(all.sum()).to(at::kFloat);
}

/// max(log(PMI / negatives), -kFloor) + kFloor, which is sparse.
Csr scores_of(const Csr& proximity, const at::Tensor& frequency, int64_t negatives) {
  const auto shares = base::elements<const float>(frequency);
  const float shift = kFloor - std::log(static_cast<float>(negatives));
  return mapped(proximity, [&](Node, Edge edge) {
    return shares[edge.node] > 0 ? std::log(edge.weight / shares[edge.node]) + shift : 0;
  });
}

/// The first column is 1 in every input row and -kFloor in every context row, so that it subtracts kFloor from each
/// product. The singular vectors follow.
int64_t bias_columns(int64_t width) { return width > 1 ? 1 : 0; }

/// Projection::factors of a square matrix, by a randomised SVD (Halko et al. 2011).
at::Tensor factors_of(const Csr& rows, int64_t width, base::Random random) {
  const auto size = static_cast<Node>(rows.size());
  const int64_t rank = std::min<int64_t>(width - bias_columns(width), size);
  const Sparse matrix(rows);
  const Sparse transposed(rows.transposed(size));
  const Table sketch = Table::replicated(size, rank, at::kCPU, dist::Group());
  sketch.randomise(random, Table::Noise::kUniform, 1);
  const at::Tensor basis = std::get<0>(at::linalg_qr(transposed * (matrix * sketch.held()))).contiguous();
  const at::Tensor projected = matrix * basis;
  const auto [squares, rotation] = at::linalg_eigh(projected.t().mm(projected));
  // A smaller singular value is only rounding.
  const at::Tensor map = rotation.div(squares.clamp_min(1e-6 * squares.max().item<double>() + 1e-20).pow(0.25));
  const at::Tensor factors = at::zeros({2, size, width});
  factors[0].narrow(1, bias_columns(width), rank).addmm_(projected, map);
  factors[1].narrow(1, bias_columns(width), rank).addmm_(basis, map);
  return factors;
}

/// Input rows, from some nodes' own rows of U√Σ. The scores cover one round of the metapath, and the neighbours' mean
/// row stands for the rest of a walk's window.
at::Tensor inputs_of(const at::Tensor& own, Csr neighbours, const Projection& projection) {
  const at::Tensor inputs = (Sparse(normalised(std::move(neighbours))) * projection.factors[0]).lerp_(own, 0.5);
  inputs.narrow(1, 0, bias_columns(inputs.size(1))).fill_(1);
  return inputs;
}

/// V√Σ, which is V/√Σ times Σ.
at::Tensor contexts_of(const Projection& projection) {
  const at::Tensor contexts = projection.factors[1].mul(projection.factors[0].square().sum(0));
  contexts.narrow(1, 0, bias_columns(contexts.size(1))).fill_(-kFloor);
  return contexts;
}

/// Sets the rows of the nodes from `anchors` on to the mean rows of the anchors that their walks meet first.
void propagate(const Embedding& embedding, Node anchors, const at::Tensor& inputs, const at::Tensor& contexts) {
  constexpr int64_t kBlock = 1 << 14;
  std::vector<Node> others;
  std::ranges::copy_if(embedding.vectors.placement().held, std::back_inserter(others),
                       [&](Node node) { return node >= anchors; });
  for (const std::span<const Node> block : others | std::views::chunk(kBlock)) {
    const Sparse mean(
        normalised(proximity(embedding.walks, anchors, block, sampling(embedding), embedding.resources.threads)));
    const at::Tensor ids = base::to_tensor(block).to(at::kLong);
    embedding.vectors.assign(ids, mean * inputs);
    embedding.contexts.assign(ids, mean * contexts);
  }
}

bool all_meet_stories(const std::vector<graph::Metapath>& metapaths) {
  return std::ranges::all_of(metapaths, [](const graph::Metapath& path) {
    return std::ranges::contains(path.hops, graph::NodeType::kStory, &graph::Metapath::Hop::from);
  });
}

}  // namespace

std::shared_ptr<const Projection> Projection::from_state_dict(const checkpoint::StateDict& state, int64_t stories,
                                                              int64_t width) {
  if (!state.contains("factors")) return nullptr;
  const Projection loaded{at::zeros({stories}), at::zeros({2, stories, width})};
  state.copy_to("frequency", loaded.frequency);
  state.copy_to("factors", loaded.factors);
  return std::make_shared<Projection>(loaded);
}

at::Tensor Projection::fold_in(const Embedding& embedding, std::span<const std::vector<Edge>> held_out) const {
  const Node first_unseen = embedding.graph->unseen_users(0);
  const Csr near = proximity(embedding.walks, held_out, first_unseen, sampling(embedding), embedding.resources.threads);
  const at::Tensor own = Sparse(scores_of(near, frequency, embedding.settings.negatives)) * factors[1];
  // As in the graph, the users who have only this story take its vector.
  std::vector<float> kept;
  kept.reserve(2 * held_out.size());
  for (Node story = 0; story < near.size(); ++story) {
    const bool is_linked = !near.of(story).empty();
    const bool has_unseen = std::ranges::any_of(held_out[story], [&](Edge edge) { return edge.node >= first_unseen; });
    kept.insert(kept.end(), {is_linked ? 1.0F : 0.0F, is_linked && has_unseen ? 1.0F : 0.0F});
  }
  return inputs_of(own, near, *this).unsqueeze(1).mul(base::to_tensor(kept).view({near.size(), 2, 1})).flatten(0, 1);
}

std::shared_ptr<const Projection> factorise(const Embedding& embedding, bool stories_only) {
  const Settings& settings = embedding.settings;
  const dist::Group& group = embedding.resources.group;
  const bool between_stories = all_meet_stories(settings.metapaths);
  const Node anchors = between_stories ? embedding.graph->stories() : embedding.graph->nodes();
  const auto [begin, end] = group.share(anchors);
  const std::vector starts(std::from_range, std::views::iota(static_cast<Node>(begin), static_cast<Node>(end)));
  const Csr near = graph::all_gather(
      proximity(embedding.walks, anchors, starts, sampling(embedding), embedding.resources.threads), group);
  if (near.edges.empty()) return nullptr;

  // One rank factorises for all, because singular vectors may differ in sign from one processor to another.
  Projection projection{frequency_in(near)};
  projection.factors = group.rank() > 0
                           ? at::zeros({2, anchors, settings.dimensions})
                           : factors_of(scores_of(near, projection.frequency, settings.negatives), settings.dimensions,
                                        {static_cast<uint64_t>(embedding.seed), base::Purpose::kTable});
  group.all_reduce(projection.factors);

  const auto to_others = [](Node row, Edge edge) { return edge.node == row ? 0 : edge.weight; };
  const at::Tensor inputs = inputs_of(projection.factors[0], mapped(near, to_others), projection);
  for (Node node = 0; node < anchors; ++node) {
    if (!embedding.walks.is_linked[node]) inputs[node].zero_();
  }
  embedding.vectors.assign(at::arange(anchors), inputs);
  // With no projection, held-out stories are folded in against the context rows.
  if (!stories_only || !between_stories) {
    const at::Tensor contexts = contexts_of(projection);
    embedding.contexts.assign(at::arange(anchors), contexts);
    propagate(embedding, anchors, inputs, contexts);
  }
  return between_stories ? std::make_shared<Projection>(projection) : nullptr;
}

}  // namespace hearsay::embed
