#include "run/fit.h"

#include "run/folder/outputs.h"
#include "run/other_corpus.h"
#include "train/loop.h"

namespace hearsay::run {
namespace {

std::unique_ptr<models::Estimator> make_estimator(const models::Task& task, const Settings& settings,
                                                  const Folder& folder, train::Loop::Observer after_epoch) {
  models::Learner learner = settings.model.recipe->prepare(task, settings.model);
  auto* model = std::get_if<std::unique_ptr<models::Model>>(&learner);
  if (model == nullptr) return std::get<std::unique_ptr<models::Estimator>>(std::move(learner));
  return std::make_unique<train::Loop>(std::move(*model), task, settings.train, folder / "prepared",
                                       std::move(after_epoch));
}

/// Leaves the loop between two epochs, where its state is whole.
struct Paused : std::exception {};

Interim interim_of(const train::History& history, const Settings& settings, const Job& job) {
  const auto epochs = job.trial != nullptr ? job.trial->pause_after : std::nullopt;
  if (!epochs || history.size() < *epochs) return std::nullopt;
  // A checkpoint may be further on.
  train::History first(settings.train);
  for (const train::Epoch& epoch : std::span(history.epochs()).first(*epochs)) first.add(epoch);
  return first.is_finished() ? Interim() : first.epochs()[first.best()];
}

void save_model(models::Estimator& estimator, eval::Familiarity& familiarity, const models::Task& task,
                const Settings& settings, const Folder& folder) {
  const std::string config = base::to_yaml(settings.resolved());
  checkpoint::save(folder / "model", task.resources.group, [&](checkpoint::Archive& archive) {
    auto classes = task.split.classes;
    archive.texts("classes", classes);
    auto learnt = learnt_stories(task.split);
    archive.integers(kLearntStories, learnt);
    auto column_map = task.corpus.column_map();
    archive.texts("column_map", column_map);
    auto config_hash = static_cast<int64_t>(base::hash(config));
    archive.number(kConfigHash, config_hash);
    familiarity.persist(archive);
    estimator.save(archive);
  });
  folder.write("model/config.yaml", [&] { return std::string(config); });
}

}  // namespace

Fit::Fit(models::Task task, const Settings& settings, const Job& job, const Folder& folder, bool may_pause)
    : task_(std::move(task)),
      settings_(settings),
      job_(job),
      folder_(folder),
      may_pause_(may_pause),
      familiarity_(eval::Familiarity::fit(task_)),
      estimator_(make_estimator(task_, settings, folder, std::bind_front(&Fit::after_epoch, this))),
      loop_(dynamic_cast<const train::Loop*>(estimator_.get())),
      keeper_(keep(folder, settings, job, [this](checkpoint::Archive& archive) { estimator_->persist(archive); })) {}

Interim Fit::run(Recorder& record) {
  if (loop_ != nullptr && may_pause_) interim_ = interim_of(loop_->history(), settings_, job_);
  try {
    if (!interim_) record.measure([&] { estimator_->fit(maybe_checkpoint()); });
  } catch (const Paused&) {
    keeper_.save_now();
  }
  return interim_;
}

metrics::Probabilities Fit::predict(std::span<const corpus::Row> stories) const {
  metrics::Probabilities probabilities = estimator_->predict(stories);
  if (settings_.model.thin_stories) familiarity_.shrink(task_.corpus, stories, probabilities);
  return probabilities;
}

void Fit::save(Recorder& record) {
  if (settings_.outputs.model) save_model(*estimator_, familiarity_, task_, settings_, folder_);
  if (loop_ == nullptr) return;
  record.history = &loop_->history();
  if (const auto* embedding = loop_->model().embedding())
    export_embedding(*embedding, settings_, job_, folder_, record);
}

void Fit::after_epoch(const train::History& history) {
  log_epoch(history, settings_, folder_);
  if (may_pause_) interim_ = interim_of(history, settings_, job_);
  if (interim_) throw Paused();
}

}  // namespace hearsay::run
