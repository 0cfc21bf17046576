#include "models/predictor.h"

#include <c10/core/GradMode.h>

#include "base/parallel.h"
#include "base/tensors.h"

namespace hearsay::models {
namespace {

class Applied : public Predictor {
 public:
  Applied(std::unique_ptr<Model> model, int64_t classes, dist::Resources resources)
      : model_(std::move(model)), classes_(classes), resources_(std::move(resources)) {}

  metrics::Probabilities predict(std::span<const corpus::Thread> threads) override {
    metrics::Probabilities probabilities{.classes = classes_};
    for (int64_t left = resources_.group.max(std::ssize(threads)); left > 0; left -= Model::kAdmitted) {
      const size_t count = std::min<size_t>(Model::kAdmitted, threads.size());
      std::ranges::copy(judge(threads.first(count)), std::back_inserter(probabilities.values));
      threads = threads.subspan(count);
    }
    return probabilities;
  }

 private:
  std::vector<double> judge(std::span<const corpus::Thread> threads) {
    const std::vector<Record> records = model_->admit(threads, resources_.threads);
    const std::vector<TableUse> tables = model_->tables();
    // Batches are too small for LibTorch to divide among threads, so each thread takes batches of its own.
    // Within a batch a word is projected once, so they are as large as that allows.
    const bool on_cpu = resources_.device.is_cpu();
    const int64_t size = on_cpu ? std::clamp<int64_t>(Model::kAdmitted / resources_.threads, 8, 64) : Model::kAdmitted;
    std::vector<Batch> batches((Model::kAdmitted + size - 1) / size);
    std::vector<std::vector<at::Tensor>> rows(batches.size());
    for (int64_t i = 0; i < std::ssize(batches); ++i) {
      std::vector<Example> examples;
      for (int64_t j = i * size; j < std::min((i + 1) * size, std::ssize(records)); ++j)
        examples.push_back({&records[j]});
      batches[i] = model_->batch(examples);
      for (const auto& [table, ids] : batches[i].lookups) rows[i].push_back(tables[table].table.gather(ids));
    }
    std::vector<double> values(records.size() * classes_);
    base::parallel_for((std::ssize(records) + size - 1) / size, on_cpu ? resources_.threads : 1, [&](int64_t i, int) {
      const c10::NoGradGuard no_gradients;
      for (at::Tensor& input : batches[i].inputs) input = input.to(resources_.device);
      const at::Tensor logits = model_->forward(batches[i], rows[i]);
      std::ranges::copy(base::to_vector<double>(logits.cpu().softmax(1, at::kDouble)),
                        values.begin() + i * size * classes_);
    });
    return values;
  }

  std::unique_ptr<Model> model_;
  int64_t classes_;
  dist::Resources resources_;
};

}  // namespace

std::vector<Record> Model::admit(std::span<const corpus::Thread> threads, int workers) {
  std::vector<Record> records(threads.size());
  base::parallel_for(std::ssize(threads), workers,
                     [&](int64_t i, int) { records[i] = encode(corpus::kNoRow, threads[i]); });
  return records;
}

std::unique_ptr<Predictor> predictor_of(std::unique_ptr<Model> model, int64_t classes, dist::Resources resources) {
  return std::make_unique<Applied>(std::move(model), classes, std::move(resources));
}

}  // namespace hearsay::models
