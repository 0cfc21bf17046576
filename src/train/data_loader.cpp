#include "train/data_loader.h"

#include <ATen/ops/empty.h>
#include <c10/core/DeviceGuard.h>

#include <cstring>

#include "dist/placement.h"

namespace hearsay::train {
namespace {

/// Each input starts on a boundary that suits a GPU's widest loads.
int64_t slot_bytes(const at::Tensor& input) { return (static_cast<int64_t>(input.nbytes()) + 255) / 256 * 256; }

/// Pinned for a GPU, which then copies it while the host runs on.
at::Tensor pack(const models::Batch& inputs, at::Device device) {
  // A new thread's device is GPU 0, which may be another rank's.
  const c10::DeviceGuard on_device(device);
  int64_t bytes = 0;
  for (const auto& [name, input] : inputs) bytes += slot_bytes(input);
  at::Tensor packed = at::empty({bytes}, at::TensorOptions(at::kByte).pinned_memory(device.is_cuda()));
  uint8_t* slot = packed.data_ptr<uint8_t>();
  for (const auto& [name, input] : inputs) {
    if (input.numel() > 0) std::memcpy(slot, input.contiguous().const_data_ptr(), input.nbytes());
    slot += slot_bytes(input);
  }
  return packed;
}

void unpack(const at::Tensor& packed, models::Batch& inputs) {
  int64_t start = 0;
  for (auto& [name, input] : inputs) {
    input = packed.narrow(0, start, static_cast<int64_t>(input.nbytes())).view(input.scalar_type()).view(input.sizes());
    start += slot_bytes(input);
  }
}

}  // namespace

DataLoader::DataLoader(RecordStore& store, const models::Featuriser& featuriser, const dist::Resources& resources,
                       std::span<const corpus::Row> stories, Options options)
    : store_(store), featuriser_(featuriser), resources_(resources), stories_(stories), options_(options) {
  prefetch();
}

void DataLoader::prefetch() {
  if (step_ >= steps()) return;
  // A rank with one thread has no core to spare, so a second thread helps only by waiting for the disk.
  const bool is_ready = resources_.device.is_cpu() && resources_.threads == 1 && store_.has_cached(stories_at(step_));
  coming_ = std::async(is_ready ? std::launch::deferred : std::launch::async, &DataLoader::prepare, this, step_++);
}

std::optional<Step> DataLoader::next() {
  if (!coming_.valid()) return std::nullopt;
  Step step = coming_.get();
  prefetch();
  for (LocalBatch& batch : step.micro_batches) {
    if (!batch.packed.defined()) continue;
    batch.packed = batch.packed.to(at::TensorOptions(resources_.device), /*non_blocking=*/true);
    unpack(batch.packed, batch.inputs);
  }
  return step;
}

std::span<const corpus::Row> DataLoader::stories_at(int64_t step) const {
  const auto rest = stories_.subspan(step * options_.batch);
  return rest.first(std::min(options_.batch, std::ssize(rest)));
}

Step DataLoader::prepare(int64_t step) const {
  const auto stories = stories_at(step);
  const int ranks = resources_.group.size();
  std::vector<int64_t> costs(stories.size());
  std::ranges::transform(stories, costs.begin(), [&](corpus::Row story) { return store_.cost(story); });
  const auto parts = dist::assign_by_cost(costs, static_cast<int32_t>(ranks * options_.micro_batches));
  Step own{std::ssize(stories), std::vector<LocalBatch>(options_.micro_batches)};
  for (size_t i = 0; i < stories.size(); ++i) {
    if (parts[i] % ranks == resources_.group.rank()) own.micro_batches[parts[i] / ranks].stories.push_back(stories[i]);
  }
  for (LocalBatch& batch : own.micro_batches) collate(batch, step);
  return own;
}

void DataLoader::collate(LocalBatch& batch, int64_t step) const {
  // A batch of no stories takes the names and shapes of its inputs from any one story.
  const bool is_empty = batch.stories.empty();
  std::vector<std::shared_ptr<const models::Record>> records;
  std::vector<models::Example> examples;
  for (const corpus::Row story : is_empty ? stories_.first(1) : std::span<const corpus::Row>(batch.stories)) {
    const base::Random noise = options_.noise.keyed(step).keyed(story);
    examples.push_back({records.emplace_back(store_.draw(story, noise)).get(), noise});
  }
  batch.inputs = featuriser_.collate(examples);
  if (is_empty) {
    for (auto& [name, input] : batch.inputs) input = input.dim() > 0 ? input.narrow(0, 0, 0) : input;
  } else if (options_.shape != nullptr && featuriser_.pad(batch.inputs, *options_.shape)) {
    batch.shape = *options_.shape;
  }
  batch.ids = models::take_ids(batch.inputs, tables_);
  if (batch.shape || !resources_.device.is_cpu()) batch.packed = pack(batch.inputs, resources_.device);
}

}  // namespace hearsay::train
