#include "models/layers/bags.h"

#include <ATen/ops/embedding_bag.h>

#include <ranges>

#include "base/tensors.h"
#include "graph/edge.h"
#include "models/layers/derivative.h"

namespace hearsay::models {
namespace {

using Entry = Bags::Entry;

/// Adds the members, the starts and the weights of `count` groups.
void group(std::span<const Entry> entries, int32_t Entry::* by, int64_t count, int32_t Entry::* member,
           const std::string& name, Tensors& packed) {
  const graph::Csr groups = graph::Csr::sorted(static_cast<graph::Node>(count), [&](auto visit) {
    for (const Entry& entry : entries) visit(entry.*by, graph::Edge{entry.*member, entry.weight});
  });
  const auto column = [&](auto field) {
    return base::to_tensor(std::vector(std::from_range, groups.edges | std::views::transform(field)));
  };
  packed.insert({{name + ".members", column(&graph::Edge::node)},
                 {name + ".starts", base::to_tensor(std::span(groups.offsets).first(count)).to(at::kInt)},
                 {name + ".weights", column(&graph::Edge::weight)}});
}

/// Returns what sums rows over the groups of that name.
auto gatherer(const Batch& batch, const std::string& name) {
  return [members = batch.at(name + ".members"), starts = batch.at(name + ".starts"),
          weights = batch.at(name + ".weights")](const at::Tensor& rows) {
    return std::vector{std::get<0>(at::embedding_bag(rows, members, starts, false, 0, false, weights, false))};
  };
}

}  // namespace

Tensors Bags::pack(std::span<const Entry> entries, int64_t bags, int64_t rows) {
  Tensors packed;
  group(entries, &Entry::bag, bags, &Entry::row, "by_bag", packed);
  group(entries, &Entry::row, rows, &Entry::bag, "by_row", packed);
  return packed;
}

at::Tensor Bags::sum(const at::Tensor& rows, const Batch& batch) {
  if (batch.at("by_bag.members").numel() == 0) return rows.new_zeros({batch.at("by_bag.starts").numel(), rows.size(1)});
  return with_derivative(gatherer(batch, "by_bag")(rows.detach())[0], rows, gatherer(batch, "by_row"));
}

}  // namespace hearsay::models
