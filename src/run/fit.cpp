#include "run/fit.h"

#include <cmath>

#include "eval/predict.h"
#include "run/folder/outputs.h"
#include "run/other_corpus.h"
#include "train/trainer.h"

namespace hearsay::run {
namespace {

/// Is thrown to leave the training loop between two epochs, where a checkpoint can be taken.
struct Paused : std::exception {};

/// A final fit has no validation stories, and trains for as long as its folds did.
train::Settings with_tuned_epochs(train::Settings settings, const models::Task& task) {
  settings.epochs = std::llround(task.tuned_or("epochs", static_cast<double>(settings.epochs)));
  return settings;
}

}  // namespace

Fit::Fit(models::Task task, const Settings& settings, const Job& job, const Folder& folder, bool may_pause)
    : task_(std::move(task)),
      settings_(settings),
      job_(job),
      folder_(folder),
      may_pause_(may_pause),
      familiarity_(eval::Familiarity::fit(task_)),
      history_(with_tuned_epochs(settings.train, task_)),
      estimator_(make_estimator()),
      checkpoints_(resume(folder, settings, job,
                          {std::bind_front(&models::Estimator::training_state, estimator_.get()),
                           std::bind_front(&models::Estimator::load_training_state, estimator_.get())})) {}

std::unique_ptr<models::Estimator> Fit::make_estimator() {
  models::Learner learner = settings_.model.recipe->prepare(task_, settings_.model);
  const auto* model = std::get_if<models::Model>(&learner);
  if (model == nullptr) return std::get<std::unique_ptr<models::Estimator>>(std::move(learner));
  embeddings_ = model->embeddings;
  return std::make_unique<train::Trainer>(
      *model, task_, with_tuned_epochs(settings_.train, task_), folder_ / "prepared", history_,
      train::Trainer::Callbacks{std::bind_front(&Fit::validate, this), [this] { after_epoch(); }});
}

metrics::Scores Fit::validate(models::Predictor& predictor) const {
  const auto stories = task_.split.rows(corpus::Part::kValidation);
  std::vector<int32_t> labels(stories.size());
  std::ranges::transform(stories, labels.begin(), [&](corpus::Row story) { return task_.split.labels[story]; });
  return metrics::score(eval::predict(predictor, task_, stories), labels);
}

Interim Fit::find_interim() const {
  const auto epochs = may_pause_ && job_.trial != nullptr ? job_.trial->pause_after : std::nullopt;
  if (!epochs || history_.size() < *epochs) return std::nullopt;
  // The checkpoint may be past the epoch at which the sweep compares its trials.
  train::History first(settings_.train);
  for (const train::Epoch& epoch : std::span(history_.epochs()).first(*epochs)) first.add(epoch);
  return first.is_finished() ? Interim() : first.epochs()[first.best()];
}

void Fit::after_epoch() {
  log_epoch(history_, settings_, folder_);
  if (find_interim()) throw Paused();
}

Interim Fit::run(Recorder& recorder) {
  try {
    if (!find_interim()) recorder.measure([&] { estimator_->fit(maybe_checkpoint()); });
  } catch (const Paused&) {
    checkpoints_.save_now();
  }
  return find_interim();
}

metrics::Probabilities Fit::predict(std::span<const corpus::Row> stories) const {
  metrics::Probabilities probabilities = eval::predict(*estimator_, task_, stories);
  if (settings_.model.thin_stories) familiarity_.shrink(task_.corpus, stories, probabilities);
  return probabilities;
}

void Fit::save_model() const {
  const std::string config = base::to_yaml(settings_.resolved());
  checkpoint::StateDict state{{"classes", task_.split.classes},
                              {kLearntStories, learnt_stories(task_.split)},
                              {"column_map", task_.corpus.column_map()},
                              {kConfigHash, static_cast<int64_t>(base::hash(config))}};
  state.add(familiarity_.state_dict(), "familiarity/");
  state.add(estimator_->state_dict());
  state.save(folder_ / "model", task_.resources.group);
  folder_.write("model/config.yaml", [&] { return std::string(config); });
}

void Fit::save(Recorder& recorder) {
  if (settings_.outputs.model) save_model();
  if (history_.size() > 0) recorder.history = &history_;
  if (!embeddings_.empty()) export_embedding(embeddings_[0]->trainer, settings_, job_, folder_, recorder);
}

}  // namespace hearsay::run
