#include "train/loop.h"

#include <cmath>

#include "base/error.h"
#include "base/format.h"
#include "base/progress.h"
#include "base/tensors.h"

namespace hearsay::train {
namespace {

using base::Purpose;
using corpus::Part;

constexpr int64_t kPredictionsPerRank = 64;

Settings with_tuned_epochs(Settings settings, const models::Task& task) {
  settings.epochs = std::llround(task.tuned_or("epochs", static_cast<double>(settings.epochs)));
  return settings;
}

}  // namespace

Loop::Loop(std::unique_ptr<models::Model> model, const models::Task& task, const Settings& settings,
           const base::Path& cache, Observer after_epoch)
    : model_(std::move(model)),
      task_(task),
      settings_(with_tuned_epochs(settings, task)),
      after_epoch_(std::move(after_epoch)),
      store_(cache, task, *model_, settings.drop_evidence),
      passes_(*model_, task, settings),
      optimiser_(*model_, settings),
      best_(*model_),
      history_(settings_) {}

void Loop::fit(const checkpoint::Hook& maybe_checkpoint) {
  while (!history_.is_finished()) {
    model_->begin_epoch(history_.size(), maybe_checkpoint);
    train_epoch(maybe_checkpoint);
    validate();
    history_.add(std::exchange(epoch_, {}));
    step_ = 0;
    if (history_.best() == history_.size() - 1) best_.take();
    after_epoch_(history_);
  }
  best_.restore();
}

void Loop::train_epoch(const checkpoint::Hook& maybe_checkpoint) {
  const int64_t number = history_.size();
  auto stories = task_.split.rows(Part::kTrain);
  base::Random(task_.seed, Purpose::kBatchOrder).keyed(number).shuffle(stories);
  DataLoader feed(store_, *model_, task_.resources, stories, settings_.batch,
            base::Random(task_.seed, Purpose::kDropout).keyed(number), step_, passes_.room());
  base::Progress progress(base::format("epoch {}/{}", number + 1, settings_.epochs), "steps", feed.steps(), step_);
  epoch_.rate = history_.next_rate();
  for (base::Stopwatch clock; const auto portion = feed.next(); clock = {}) {
    const Gradients gradients = passes_.backward(*portion);
    if (!std::isfinite(gradients.loss)) {
      throw Error("the loss is NaN or infinite at step {} of epoch {}; lower train.lr", step_ + 1, number + 1);
    }
    optimiser_.step(gradients, epoch_.rate);
    epoch_.loss += gradients.loss * static_cast<double>(portion->stories.size()) / static_cast<double>(stories.size());
    epoch_.seconds += clock.seconds();
    progress.reach(++step_);
    maybe_checkpoint();
  }
}

void Loop::validate() {
  const auto stories = task_.split.rows(Part::kValidation);
  std::vector<int32_t> labels(stories.size());
  std::ranges::transform(stories, labels.begin(), [&](corpus::Row story) { return task_.split.labels[story]; });
  const metrics::Scores scores = metrics::score(predict(stories), labels);
  epoch_.validation_loss = scores.loss;
  epoch_.validation_accuracy = scores.accuracy;
  epoch_.validation_macro_f1 = scores.macro_f1;
}

metrics::Probabilities Loop::predict(std::span<const corpus::Row> stories) {
  metrics::Probabilities probabilities{.classes = task_.split.learnable};
  DataLoader feed(store_, *model_, task_.resources, stories, kPredictionsPerRank * task_.resources.group.size(),
            std::nullopt);
  while (const auto portion = feed.next()) {
    for (const double value : base::to_vector<double>(passes_.forward(*portion).softmax(1, at::kDouble))) {
      if (std::isnan(value)) throw Error("the model's outputs are NaN; lower train.lr");
      probabilities.values.push_back(value);
    }
  }
  return probabilities;
}

void Loop::persist(checkpoint::Archive& archive) {
  model_->persist(archive);
  optimiser_.persist(archive);
  best_.persist(archive);
  history_.persist(archive);
  archive.number("epoch/step", step_);
  archive.number("epoch/loss", epoch_.loss);
  archive.number("epoch/seconds", epoch_.seconds);
}

void Loop::save(checkpoint::Archive& archive) {
  model_->save_preparation(archive);
  model_->persist(archive);
}

}  // namespace hearsay::train
