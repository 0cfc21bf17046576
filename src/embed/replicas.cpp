#include "embed/replicas.h"

#include <utility>

#include "base/tensors.h"
#include "embed/rule.h"

namespace hearsay::embed {
namespace {

// Both were tuned by the accuracy of a linear probe. A row that overshoots by a factor below 2 still converges.
constexpr float kEffortPerStep = 5;
constexpr float kOvershoot = 1.5;

/// How much of the way to its optimum a row goes.
float progress(float effort) { return effort / (1 + effort); }

}  // namespace

Replicas::Replicas(Table table)
    : table_(std::move(table)), touched_(table_.held().new_zeros({table_.placement().shared}, at::kByte)) {}

void Replicas::rebase() {
  const dist::Placement& placement = table_.placement();
  agreed_.reset();
  agreed_ = table_.held().slice(0, placement.group.rank(), placement.shared, placement.group.size()).clone();
}

// The result is agreed + share × Σ (copy − agreed). Each of the k ranks that touched the row gives share × copy, and
// the one that keeps its agreed value gives (1 − k × share) × agreed, so no rank needs a second copy of all shared
// rows.
void Replicas::merge(int64_t first, std::span<const float> visits, float step) {
  const dist::Group& group = table_.placement().group;
  if (visits.empty()) return;
  const at::Tensor flags = touched_.narrow(0, first, std::ssize(visits));
  const auto own = base::to_vector<uint8_t>(flags);
  flags.zero_();
  std::vector<float> moments;
  moments.reserve(3 * own.size());
  for (size_t place = 0; place < own.size(); ++place) {
    const float touched = own[place];
    const float effort = touched * kEffortPerStep * step * visits[place];
    moments.insert(moments.end(), {touched, effort, progress(effort)});
  }
  const at::Tensor summed = base::to_tensor(moments);
  group.all_reduce(summed);

  // On the CPU a block should stay in the cache from its first pass to its last.
  const size_t block_rows = std::max<int64_t>(1, (table_.held().is_cpu() ? 1 << 17 : 1 << 24) / table_.width());
  Block block;
  const float* sums = summed.const_data_ptr<float>();
  for (int64_t place = first; place < first + std::ssize(own); ++place, sums += 3) {
    if (sums[0] == 0) continue;
    const float share = std::min(1.0F, kOvershoot * progress(sums[1]) / sums[2]);
    if (place % group.size() == group.rank()) {
      block.kept_in_block.push_back(std::ssize(block.places));
      block.kept_places.push_back(place / group.size());
      block.agreed_factors.push_back(1 - sums[0] * share);
    }
    block.places.push_back(place);
    block.copy_factors.push_back(static_cast<float>(own[place - first]) * share);
    if (block.places.size() == block_rows) merge(std::exchange(block, {}));
  }
  if (!block.places.empty()) merge(block);
}

void Replicas::merge(const Block& block) {
  const at::Tensor& rows = table_.held();
  const auto on_device = [&](const auto& values) { return base::to_tensor(values).to(rows.device()); };
  const at::Tensor places = on_device(block.places);
  const at::Tensor in_block = on_device(block.kept_in_block);
  const at::Tensor kept = on_device(block.kept_places);
  const at::Tensor merged = rows.index_select(0, places).mul_(on_device(block.copy_factors).unsqueeze(1));
  merged.index_add_(0, in_block, agreed_.index_select(0, kept).mul_(on_device(block.agreed_factors).unsqueeze(1)));
  table_.placement().group.all_reduce(merged);
  rows.index_copy_(0, places, merged);
  agreed_.index_copy_(0, kept, merged.index_select(0, in_block));
}

}  // namespace hearsay::embed
