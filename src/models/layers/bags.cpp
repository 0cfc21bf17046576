#include "models/layers/bags.h"

#include <ATen/ops/embedding_bag.h>

#include <numeric>

#include "base/tensors.h"
#include "models/layers/derivative.h"

namespace hearsay::models {
namespace {

using Entry = Bags::Entry;

/// Adds the members, the starts and the weights of `count` groups.
void group(std::span<const Entry> entries, int32_t Entry::* by, int64_t count, int32_t Entry::* member,
           const std::string& name, Tensors& packed) {
  std::vector<int32_t> starts(count + 2);
  for (const Entry& entry : entries) ++starts[entry.*by + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int32_t> members(entries.size());
  std::vector<float> weights(entries.size());
  for (const Entry& entry : entries) {
    const int32_t place = starts[entry.*by + 1]++;
    members[place] = entry.*member;
    weights[place] = entry.weight;
  }
  starts.resize(count);
  packed.insert({{name + ".members", base::to_tensor(members)},
                 {name + ".starts", base::to_tensor(starts)},
                 {name + ".weights", base::to_tensor(weights)}});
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
