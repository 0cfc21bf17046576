#include "train/data_loader.h"

#include <c10/core/DeviceGuard.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace hearsay::train {
namespace {

/// The dearest story goes first, to the rank with the least so far.
std::vector<int64_t> own_places(const RecordStore& store, std::span<const corpus::Row> stories,
                                const dist::Group& group) {
  std::vector<int64_t> order(stories.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int64_t place) { return store.cost(stories[place]); });
  std::vector<int64_t> loads(group.size());
  std::vector<int64_t> own;
  for (const int64_t place : order) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += store.cost(stories[place]);
    if (lightest - loads.begin() == group.rank()) own.push_back(place);
  }
  std::ranges::sort(own);
  return own;
}

/// Each input starts where a GPU's widest load may.
int64_t slot_bytes(const at::Tensor& input) { return (static_cast<int64_t>(input.nbytes()) + 255) / 256 * 256; }

/// Pinned for a GPU, which then copies it while the host runs on.
at::Tensor pack(const std::vector<at::Tensor>& inputs, at::Device device) {
  // A new thread's device is GPU 0, which may be another rank's.
  const c10::DeviceGuard on_device(device);
  int64_t bytes = 0;
  for (const at::Tensor& input : inputs) bytes += slot_bytes(input);
  at::Tensor packed = at::empty({bytes}, at::TensorOptions(at::kByte).pinned_memory(device.is_cuda()));
  uint8_t* slot = packed.data_ptr<uint8_t>();
  for (const at::Tensor& input : inputs) {
    if (input.numel() > 0) std::memcpy(slot, input.contiguous().const_data_ptr(), input.nbytes());
    slot += slot_bytes(input);
  }
  return packed;
}

void unpack(const at::Tensor& packed, std::vector<at::Tensor>& inputs) {
  int64_t start = 0;
  for (at::Tensor& input : inputs) {
    input = packed.narrow(0, start, static_cast<int64_t>(input.nbytes())).view(input.scalar_type()).view(input.sizes());
    start += slot_bytes(input);
  }
}

}  // namespace

DataLoader::DataLoader(RecordStore& store, const models::Model& model, const dist::Resources& resources,
           std::span<const corpus::Row> stories, int64_t batch, std::optional<base::Random> noise, int64_t first_step,
           models::PaddedShape* room)
    : store_(store),
      model_(model),
      resources_(resources),
      stories_(stories),
      batch_(batch),
      noise_(noise),
      step_(first_step),
      room_(room) {
  look_ahead();
}

void DataLoader::look_ahead() {
  if (step_ >= steps()) return;
  // A rank with one thread has no core to spare, so a second thread helps only by waiting for the disk.
  const bool is_ready = resources_.device.is_cpu() && resources_.threads == 1 && store_.has_cached(stories_at(step_));
  coming_ = std::async(is_ready ? std::launch::deferred : std::launch::async, &DataLoader::prepare, this, step_++);
}

std::optional<LocalBatch> DataLoader::next() {
  if (!coming_.valid()) return std::nullopt;
  LocalBatch portion = coming_.get();
  look_ahead();
  if (portion.packed.defined()) {
    portion.packed = portion.packed.to(at::TensorOptions(resources_.device), /*non_blocking=*/true);
    unpack(portion.packed, portion.batch.inputs);
  }
  return portion;
}

std::span<const corpus::Row> DataLoader::stories_at(int64_t step) const {
  return stories_.subspan(step * batch_, std::min(batch_, std::ssize(stories_) - step * batch_));
}

LocalBatch DataLoader::prepare(int64_t step) const {
  const auto stories = stories_at(step);
  LocalBatch portion{stories, own_places(store_, stories, resources_.group)};
  std::vector<std::shared_ptr<const models::Record>> records;
  std::vector<models::Example> examples;
  for (const int64_t place : portion.own) {
    const corpus::Row story = stories[place];
    const auto noise = noise_.transform([&](base::Random random) { return random.keyed(step).keyed(story); });
    records.push_back(noise ? store_.draw(story, *noise) : store_.read(story));
    examples.push_back({records.back().get(), noise});
  }
  portion.batch = model_.batch(examples);
  if (portion.own.empty()) return portion;
  if (room_ != nullptr && model_.pad(portion.batch, *room_)) portion.room = *room_;
  if (portion.room || !resources_.device.is_cpu()) portion.packed = pack(portion.batch.inputs, resources_.device);
  return portion;
}

}  // namespace hearsay::train
