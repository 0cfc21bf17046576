#include "embed/table.h"

#include <ATen/Parallel.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/zeros.h>

#include <numbers>
#include <ranges>

#include "base/system.h"
#include "base/tensors.h"

namespace hearsay::embed {

using dist::Placement;

namespace {

/// A large table on the CPU takes memory only as its rows are written.
at::Tensor zeros(int64_t rows, int64_t width, at::Device device) {
  const size_t bytes = rows * width * sizeof(float);
  if (!device.is_cpu() || bytes < 1 << 25)
    return at::zeros({rows, width}, at::TensorOptions(at::kFloat).device(device));
  const std::shared_ptr<void> pages = base::zeroed_huge_pages(bytes);
  return at::from_blob(pages.get(), {rows, width}, [pages](void*) {}, at::kFloat);
}

}  // namespace

Table::Table(std::shared_ptr<const Placement> placement, int64_t width, at::Device device)
    : placement_(std::move(placement)), held_(zeros(std::ssize(placement_->held), width, device)) {}

Table Table::replicated(int64_t rows, int64_t width, at::Device device, const dist::Group& group) {
  return {std::make_shared<Placement>(std::vector(rows, Placement::kShared), group), width, device};
}

Table Table::of(const at::Tensor& rows) {
  Table table = replicated(rows.size(0), rows.size(1), rows.device(), dist::Group());
  table.held_.copy_(rows);
  return table;
}

void Table::randomise(base::Random random, Noise noise, float scale) const {
  constexpr int64_t kBlock = 4096;
  const int64_t columns = width();
  for (int64_t first = 0; first < held_.size(0); first += kBlock) {
    const at::Tensor block = at::empty({std::min(kBlock, held_.size(0) - first), columns}, at::kFloat);
    float* values = block.data_ptr<float>();
    at::parallel_for(0, block.size(0), 256, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        base::Random row = random.keyed(placement_->held[first + i]);
        // Centred in their steps, so that none is ±1.
        for (int64_t k = 0; k < columns; ++k) values[i * columns + k] = 2 * row.uniform() - 1 + 0x1p-24F;
      }
    });
    if (noise == Noise::kNormal) block.erfinv_().mul_(std::numbers::sqrt2);
    held_.narrow(0, first, block.size(0)).copy_(block.mul_(scale));
  }
}

at::Tensor Table::places(const at::Tensor& ids) const {
  at::Tensor found = ids.clone();
  for (int64_t& id : base::elements<int64_t>(found)) id = placement_->local.at(id);
  return base::upload(found, held_.device());
}

at::Tensor Table::gather(const at::Tensor& ids) const {
  const dist::Group& group = placement_->group;
  if (!is_sharded()) return held_.index_select(0, places(ids));

  const auto wanted = base::elements<const int64_t>(ids);
  std::vector<std::vector<int64_t>> asked(group.size());
  for (int64_t i = 0; i < std::ssize(wanted); ++i) {
    if (placement_->local.at(wanted[i]) == Placement::kElsewhere) asked[placement_->holders[wanted[i]]].push_back(i);
  }
  std::vector<int64_t> sent;
  std::vector<int64_t> positions;
  for (const auto& of_rank : asked) {
    sent.push_back(std::ssize(of_rank));
    positions.insert(positions.end(), of_rank.begin(), of_rank.end());
  }
  const std::vector<int64_t> one_each(group.size(), 1);
  const auto received = base::to_vector<int64_t>(group.exchange(base::to_tensor(sent), one_each, one_each));
  const at::Tensor requests = group.exchange(ids.index_select(0, base::to_tensor(positions)), sent, received);
  return gather(ids, positions, group.exchange(held_.index_select(0, places(requests)), received, sent));
}

at::Tensor Table::gather(const at::Tensor& ids, const std::vector<int64_t>& positions, const at::Tensor& others) const {
  at::Tensor rows =
      held_.size(0) > 0 ? held_.index_select(0, places(ids).clamp_min_(0)) : held_.new_empty({ids.size(0), width()});
  return rows.index_copy_(0, base::upload(base::to_tensor(positions), held_.device()), others);
}

std::pair<at::Tensor, at::Tensor> Table::own(const at::Tensor& ids, const at::Tensor& rows) const {
  // The host chooses them, so that it need not wait for the device.
  std::vector<int64_t> kept;
  for (const auto [i, id] : std::views::enumerate(base::elements<const int64_t>(ids))) {
    if (placement_->local.at(id) != Placement::kElsewhere) kept.push_back(i);
  }
  if (std::ssize(kept) == ids.numel()) return {places(ids), rows.to(held_.device())};
  const at::Tensor chosen = base::to_tensor(kept);
  return {places(ids.index_select(0, chosen)),
          rows.to(held_.device()).index_select(0, base::upload(chosen, held_.device()))};
}

void Table::assign(const at::Tensor& ids, const at::Tensor& values) const {
  const auto [where, rows] = own(ids, values);
  put(where, rows);
}

void Table::put(const at::Tensor& places, const at::Tensor& rows) const {
  if (!held_.is_cpu()) {
    held_.index_copy_(0, places, rows);
    return;
  }
  // On the CPU, index_copy_ moves one number at a time.
  const at::Tensor packed = rows.contiguous();
  const int64_t columns = width();
  const float* from = packed.const_data_ptr<float>();
  float* table = held_.data_ptr<float>();
  for (const int64_t place : base::elements<const int64_t>(places))
    std::copy_n(std::exchange(from, from + columns), columns, table + place * columns);
}

}  // namespace hearsay::embed
