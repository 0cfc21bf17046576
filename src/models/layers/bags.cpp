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
           std::vector<at::Tensor>& packed) {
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
  packed.insert(packed.end(), {base::to_tensor(members), base::to_tensor(starts), base::to_tensor(weights)});
}

at::Tensor gather(const at::Tensor& rows, std::span<const at::Tensor> groups) {
  return std::get<0>(at::embedding_bag(rows, groups[0], groups[1], false, 0, false, groups[2], false));
}

}  // namespace

std::vector<at::Tensor> Bags::pack(std::span<const Entry> entries, int64_t bags, int64_t rows) {
  std::vector<at::Tensor> packed;
  group(entries, &Entry::bag, bags, &Entry::row, packed);
  group(entries, &Entry::row, rows, &Entry::bag, packed);
  return packed;
}

at::Tensor Bags::sum(const at::Tensor& rows, std::span<const at::Tensor> packed) {
  if (packed[0].numel() == 0) return rows.new_zeros({packed[1].numel(), rows.size(1)});
  return with_derivative(gather(rows.detach(), packed), rows,
                         [by_row = std::vector(packed.begin() + 3, packed.end())](const at::Tensor& gradient) {
                           return std::vector{gather(gradient, by_row)};
                         });
}

}  // namespace hearsay::models
