#include "train/trainer.h"

#include <ATen/Context.h>

#include <cmath>

#include "base/error.h"
#include "base/progress.h"
#include "models/network.h"

namespace hearsay::train {

using base::Purpose;

Trainer::Trainer(models::Model model, const models::Task& task, const Settings& settings, const base::Path& cache,
                 History& history, Callbacks callbacks)
    : model_(std::move(model)),
      task_(task),
      settings_(settings),
      history_(history),
      callbacks_(std::move(callbacks)),
      store_(cache, task, *model_.featuriser, settings.drop_evidence),
      train_step_(model_, task, settings),
      optimiser_(train_step_.parameters(), model_.featuriser->tables(), settings),
      predictor_(model_, task) {
  best_.add("parameters", train_step_.parameters().values);
  for (const auto& buffer : model_.network->named_buffers()) best_.add("buffers/" + buffer.key(), buffer.value());
  for (const models::LookupTable& table : model_.featuriser->tables()) {
    if (table.requires_grad) best_.add(table.name, table.table);
  }
  for (const auto& stage : model_.embeddings) {
    if (stage->schedule != embed::Stage::Schedule::kAlternate) continue;
    best_.add("nodes", stage->trainer.embedding().vectors);
    best_.add("contexts", stage->trainer.embedding().contexts);
  }
}

void Trainer::fit(const checkpoint::Hook& maybe_checkpoint) {
  while (!history_.is_finished()) {
    for (const auto& stage : model_.embeddings) stage->before_epoch(history_.size(), task_.shared, maybe_checkpoint);
    train_epoch(maybe_checkpoint);
    const metrics::Scores scores = callbacks_.validate(*this);
    epoch_.validation_loss = scores.loss;
    epoch_.validation_accuracy = scores.accuracy;
    epoch_.validation_macro_f1 = scores.macro_f1;
    history_.add(std::exchange(epoch_, {}));
    step_ = 0;
    if (history_.best() == history_.size() - 1) best_.take();
    callbacks_.after_epoch();
  }
  best_.restore();
}

void Trainer::train_epoch(const checkpoint::Hook& maybe_checkpoint) {
  const int64_t number = history_.size();
  auto stories = task_.split.rows(corpus::Part::kTrain);
  base::Random(task_.seed, Purpose::kBatchOrder).keyed(number).shuffle(stories);
  const base::Random noise = base::Random(task_.seed, Purpose::kDropout).keyed(number);
  DataLoader loader(store_, *model_.featuriser, task_.resources, stories,
                    {settings_.batch, settings_.micro_batches, noise, step_, train_step_.padded_shape()});
  base::Progress progress(base::format("epoch {}/{}", number + 1, settings_.epochs), "steps", loader.steps(), step_);
  epoch_.rate = history_.next_rate();
  base::Stopwatch clock;
  // A step's checkpoint is taken as the next begins, so that one collective serves both.
  bool has_stepped = false;
  const auto between_steps = [&] {
    epoch_.seconds += clock.seconds();
    if (std::exchange(has_stepped, true)) maybe_checkpoint();
    clock = {};
  };
  for (std::optional<Step> next = loader.next(); const auto step = std::exchange(next, loader.next());) {
    // So a network that uses LibTorch's own dropout draws the same masks after it resumes.
    at::manual_seed(noise.keyed(step_).at(task_.resources.group.rank()));
    const Gradients gradients = train_step_.run(*step, next ? &*next : nullptr, between_steps);
    if (!std::isfinite(gradients.loss))
      throw Error("the loss is NaN or infinite at step {} of epoch {}; lower train.lr", step_ + 1, number + 1);
    const auto taken = static_cast<double>(number * loader.steps() + step_ + 1);
    optimiser_.step(gradients, epoch_.rate * taken / std::max<double>(taken, settings_.warmup_steps));
    epoch_.loss += gradients.loss * static_cast<double>(step->stories) / static_cast<double>(stories.size());
    progress.reach(++step_);
  }
  between_steps();
  broadcast_buffers();
}

// As in DistributedDataParallel, the first rank's buffers are the model's, such as a plain batch norm's statistics.
void Trainer::broadcast_buffers() const {
  const dist::Group& group = task_.resources.group;
  for (const at::Tensor& buffer : group.size() > 1 ? model_.network->buffers() : std::vector<at::Tensor>()) {
    const at::Tensor sum =
        group.rank() == 0 ? buffer.to(at::kDouble).contiguous() : buffer.new_zeros(buffer.sizes(), at::kDouble);
    group.all_reduce(sum);
    buffer.copy_(sum);
  }
}

std::optional<metrics::Probabilities> Trainer::predict_encoded(std::span<const corpus::Row> stories) {
  return predictor_.predict(std::ssize(stories), [&](int64_t first, int64_t size) {
    models::Encoded encoded{.tables = model_.featuriser->tables()};
    for (const corpus::Row story : stories.subspan(first, size)) encoded.records.push_back(*store_.read(story));
    return encoded;
  });
}

checkpoint::StateDict Trainer::state_dict() const {
  checkpoint::StateDict state = model_.featuriser->state_dict();
  state.add(model_.network->state_dict());
  return state;
}

std::vector<models::LookupTable> Trainer::own_tables() const {
  auto tables = model_.featuriser->tables();
  std::erase_if(tables, [&](const models::LookupTable& table) {
    return !table.requires_grad || std::ranges::any_of(model_.embeddings, [&](const auto& stage) {
      return stage->trainer.embedding().vectors.held().is_same(table.table.held());
    });
  });
  return tables;
}

// It leaves out what the featuriser fitted, since a resumed run fits that again.
checkpoint::StateDict Trainer::training_state() const {
  checkpoint::StateDict state{{"epoch/step", step_}, {"epoch/loss", epoch_.loss}, {"epoch/seconds", epoch_.seconds}};
  state.add(model_.network->state_dict());
  for (const models::LookupTable& table : own_tables()) state.set(table.name, table.table.shard());
  for (const auto& stage : model_.embeddings) state.add(stage->trainer.state_dict(), stage->prefix);
  state.add(optimiser_.state_dict());
  state.add(best_.state_dict(), "best/");
  state.add(history_.state_dict(), "history/");
  return state;
}

void Trainer::load_training_state(const checkpoint::StateDict& state) {
  step_ = state.get<int64_t>("epoch/step");
  epoch_ = {.loss = state.get<double>("epoch/loss"), .seconds = state.get<double>("epoch/seconds")};
  model_.network->load_state_dict(state);
  for (const models::LookupTable& table : own_tables()) state.copy_to(table.name, table.table.shard());
  for (const auto& stage : model_.embeddings) stage->trainer.load_state_dict(state.under(stage->prefix));
  optimiser_.load_state_dict(state);
  best_.load_state_dict(state.under("best/"));
  history_.load_state_dict(state.under("history/"));
}

}  // namespace hearsay::train
