#include "models/network_predictor.h"

#include <ATen/Parallel.h>

#include "base/error.h"
#include "base/tensors.h"
#include "models/network.h"

namespace hearsay::models {
namespace {

constexpr int64_t kBlock = 256;

/// A batch is too small for LibTorch to divide among a CPU's threads, so each thread takes batches of its own. They are
/// as large as that allows, because a word is projected only once in a batch.
int64_t batch_size(const dist::Resources& resources) {
  return resources.group.max(resources.device.is_cpu() ? std::clamp<int64_t>(kBlock / resources.threads, 8, kBlock)
                                                       : kBlock);
}

}  // namespace

NetworkPredictor::NetworkPredictor(Model model, const Task& task)
    : model_(std::move(model)),
      classes_(task.split.learnable),
      resources_(task.resources),
      batch_size_(batch_size(task.resources)) {}

metrics::Probabilities NetworkPredictor::predict(std::span<const corpus::Thread> threads) {
  return predict(std::ssize(threads), [&](int64_t first, int64_t size) {
    return model_.featuriser->encode_unseen(threads.subspan(first, size), resources_.threads);
  });
}

metrics::Probabilities NetworkPredictor::predict(int64_t count,
                                                 const std::function<Encoded(int64_t, int64_t)>& encode) const {
  model_.network->eval();
  metrics::Probabilities probabilities{classes_, std::vector<double>(count * classes_)};
  // Lookups are collective, so every rank makes as many as the busiest.
  const int64_t most = resources_.group.max(count);
  for (int64_t done = 0; done < most; done += kBlock) {
    const int64_t first = std::min(done, count);
    predict_block(encode(first, std::min(kBlock, count - first)),
                  (std::min(kBlock, most - done) + batch_size_ - 1) / batch_size_,
                  std::span(probabilities.values).subspan(first * classes_));
  }
  return probabilities;
}

void NetworkPredictor::predict_block(const Encoded& encoded, int64_t batches, std::span<double> probabilities) const {
  std::vector<Example> examples;
  examples.reserve(encoded.records.size());
  for (const Record& record : encoded.records) examples.push_back({&record});
  const auto examples_of = [&](int64_t i) {
    return std::span(examples).subspan(i * batch_size_, std::min(batch_size_, std::ssize(examples) - i * batch_size_));
  };
  const auto for_own_batches = [&](const auto& work) {
    at::parallel_for(0, (std::ssize(examples) + batch_size_ - 1) / batch_size_, 1, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) work(i);
    });
  };
  std::vector<Batch> inputs(batches);
  for_own_batches([&](int64_t i) { inputs[i] = model_.featuriser->collate(examples_of(i)); });
  for (Batch& batch : inputs) batch.merge(look_up(take_ids(batch, encoded.tables), encoded.tables));
  for_own_batches([&](int64_t i) {
    const c10::NoGradGuard no_gradients;
    for (auto& [name, input] : inputs[i]) input = input.to(resources_.device);
    const at::Tensor logits = model_.network->forward(inputs[i]).cpu();
    if (logits.sizes() != at::IntArrayRef{std::ssize(examples_of(i)), classes_}) {
      throw Error("the network gave logits of [{}] for {} stories and {} classes", base::join(logits.sizes(), ", "),
                  examples_of(i).size(), classes_);
    }
    std::ranges::copy(base::to_vector<double>(logits.softmax(1, at::kDouble)),
                      &probabilities[i * batch_size_ * classes_]);
  });
}

}  // namespace hearsay::models
