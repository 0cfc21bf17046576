#include "embed/replicas.h"

#include <cmath>

#include "base/tensors.h"
#include "embed/rule.h"

namespace hearsay::embed {

Replicas::Replicas(Table table)
    : table_(std::move(table)), touched_(table_.held().new_zeros({table_.placement().shared}, at::kByte)) {}

void Replicas::rebase() {
  const dist::Placement& placement = table_.placement();
  agreed_.reset();
  agreed_ = table_.held().slice(0, placement.group.rank(), placement.shared, placement.group.size()).clone();
}

// The result is agreed + Σ (copy − agreed) / √k. Each rank that touched the row gives copy / √k, and the one that
// keeps its agreed value gives agreed × (1 − √k), so no rank needs a second copy of all the shared rows.
void Replicas::merge() {
  const dist::Group& group = table_.placement().group;
  if (touched_.numel() == 0) return;
  const at::Tensor counts = touched_.cpu().to(at::kInt);
  const auto own = base::to_vector<uint8_t>(touched_);
  group.all_reduce(counts);
  touched_.zero_();

  const at::Tensor& rows = table_.held();
  const auto on_device = [&](const auto& values) { return base::to_tensor(values).to(rows.device()); };
  // On the CPU a block should stay in the cache from its first pass to its last.
  const size_t block_rows = std::max<int64_t>(1, (rows.is_cpu() ? 1 << 17 : 1 << 24) / table_.width());
  const auto count_of = base::elements<const int32_t>(counts);
  for (int64_t place = 0; place < std::ssize(count_of);) {
    std::vector<int64_t> places;
    std::vector<float> copy_factors;
    std::vector<int64_t> kept_in_block;
    std::vector<int64_t> kept_places;
    std::vector<float> agreed_factors;
    for (; place < std::ssize(count_of) && places.size() < block_rows; ++place) {
      if (count_of[place] == 0) continue;
      const float root = std::pow(static_cast<float>(count_of[place]), 0.5);
      if (place % group.size() == group.rank()) {
        kept_in_block.push_back(std::ssize(places));
        kept_places.push_back(place / group.size());
        agreed_factors.push_back(1 - count_of[place] / root);
      }
      places.push_back(place);
      copy_factors.push_back(static_cast<float>(own[place]) / root);
    }
    const at::Tensor changed = on_device(places);
    const at::Tensor in_block = on_device(kept_in_block);
    const at::Tensor kept = on_device(kept_places);
    const at::Tensor block = rows.index_select(0, changed).mul_(on_device(copy_factors).unsqueeze(1));
    block.index_add_(0, in_block, agreed_.index_select(0, kept).mul_(on_device(agreed_factors).unsqueeze(1)));
    group.all_reduce(block);
    rows.index_copy_(0, changed, block);
    agreed_.index_copy_(0, kept, block.index_select(0, in_block));
  }
}

}  // namespace hearsay::embed
