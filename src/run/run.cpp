#include "run/run.h"

#include <ranges>

#include "base/error.h"
#include "base/progress.h"
#include "checkpoint/signals.h"
#include "embed/export.h"
#include "eval/baselines.h"
#include "eval/familiarity.h"
#include "run/data.h"
#include "run/other_corpus.h"
#include "run/outputs.h"
#include "run/protocol.h"
#include "run/stages.h"
#include "run/upgrade.h"
#include "train/loop.h"

namespace hearsay::run {
namespace {

using corpus::Part;

/// What every run of one command shares.
struct Job {
  Job(const std::string& command, const Settings& settings, const dist::Group& group)
      : corpus(open_corpus(settings, group)),
        inputs(identify_inputs(command, settings, group)),
        resources(dist::Resources::acquire(settings.dist, group)) {}

  Job(const Trial& of_sweep, const Settings& settings, const dist::Group& group)
      : corpus(open_corpus(settings, group)),
        inputs(of_sweep.inputs),
        resources(dist::Resources::acquire(settings.dist, group)),
        trial(&of_sweep) {}

  /// Calls `work(folder, record)` unless the run is finished.
  template <class Work>
  void in_folder(const Settings& settings, Work work) const {
    Folder folder = trial != nullptr ? Folder(settings, inputs, resources.group, trial->claim)
                                     : Folder(settings, inputs, resources.group);
    if (folder.is_finished()) return base::note("{}: this run is already finished", settings.out);
    folder.attempt([&] { work(folder, Record{inputs, resources, clock}); });
  }

  std::string summary(const Settings& settings) const {
    return resources.group.rank() == 0 ? summarise(settings.out) : "";
  }

  base::Stopwatch clock;
  corpus::Corpus corpus;
  Inputs inputs;
  dist::Resources resources;
  /// Null for a run on its own.
  const Trial* trial = nullptr;
};

/// A paused run's best epoch so far. Nothing if the run went on to its end.
using Interim = std::optional<train::Epoch>;

/// Resumes from the folder's last checkpoint, if it has one.
checkpoint::Keeper keep(const Folder& folder, const Settings& settings, const Job& job, checkpoint::Persist persist) {
  checkpoint::Keeper keeper(folder / "checkpoints", settings.checkpoint, job.resources.group, std::move(persist),
                            [&folder] { folder.verify_claim(); });
  keeper.resume();
  return keeper;
}

void export_embedding(const embed::MetaPath2Vec& embedding, const Settings& settings, const Job& job,
                      const Folder& folder, Record& record) {
  record.embedding = &embedding.effort();
  if (!settings.outputs.embeddings) return;
  folder.verify_claim();
  embed::export_vectors(folder / "embeddings.h5", embedding.vectors(), embedding.effort().walk_steps, embedding.graph(),
                        job.corpus);
}

/// What a fold keeps, so that a later job can pool the folds and make the final fit.
struct FoldResult {
  void persist(checkpoint::Archive& archive) {
    archive.number("classes", probabilities.classes);
    archive.reals("probabilities", probabilities.values);
    if (!archive.has("tuned/values")) return;
    auto names = tuned | std::views::keys | std::ranges::to<std::vector>();
    auto values = tuned | std::views::values | std::ranges::to<std::vector>();
    archive.texts("tuned/names", names);
    archive.reals("tuned/values", values);
    for (const auto [name, value] : std::views::zip(names, values)) tuned[name] = value;
  }

  metrics::Probabilities probabilities;
  models::Tuned tuned;
};

models::Tuned medians(const std::vector<models::Tuned>& folds) {
  std::map<std::string, std::vector<double>> by_name;
  for (const auto& [name, value] : folds | std::views::join) by_name[name].push_back(value);
  models::Tuned tuned;
  for (auto& [name, values] : by_name) {
    std::ranges::sort(values);
    tuned[name] = values[values.size() / 2];
  }
  return tuned;
}

models::Task task_of(const split::Split& split, const Settings& settings, const Job& job) {
  models::Task task{job.corpus, split.blinded(), settings.seed, settings.train.epochs, job.resources};
  if (job.trial != nullptr) task.shared = share_stages(job.trial->shared, settings, job.inputs, job.resources);
  return task;
}

/// A fold keeps its baselines' answers too.
std::map<std::string, Predictions> baselines_on(
    const split::Split& split, const Settings& settings, const Job& job, const checkpoint::Pause& pause = [] {}) {
  const base::Path kept = base::Path(settings.out) / "baselines";
  eval::Baselines baselines;
  const auto persist = [&](checkpoint::Archive& archive) { baselines.persist(archive); };
  if (job.resources.group.max(checkpoint::is_complete(kept) ? 0 : 1) == 0) {
    checkpoint::load(kept, persist);
  } else {
    const models::Task task = task_of(split, settings, job);
    const auto fit = [&] { baselines = eval::Baselines::fit(task, Predictions::wanted(split)); };
    task.shared.obtain(checkpoint::Stage::kBaselines, fit, persist, pause);
    if (settings.split.fold && job.trial == nullptr) checkpoint::save(kept, job.resources.group, persist);
  }
  std::map<std::string, Predictions> predictions;
  for (const auto& [name, answer] : baselines.answers) predictions[name] = Predictions::of(split, answer);
  return predictions;
}

/// Trials that begin together also end together, and would then all wait for the one that fits the baselines.
void provide_baselines(const split::Split& split, const models::Task& task) {
  eval::Baselines baselines;
  task.shared.provide(
      checkpoint::Stage::kBaselines, [&] { baselines = eval::Baselines::fit(task, Predictions::wanted(split)); },
      [&](checkpoint::Archive& archive) { baselines.persist(archive); });
}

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

/// A model on one task, from its first step to the files that it leaves.
class Fit {
 public:
  /// Only if it `may_pause` does a sweep's rung stop it.
  Fit(models::Task task, const Settings& settings, const Job& job, const Folder& folder, bool may_pause)
      : task_(std::move(task)),
        settings_(settings),
        job_(job),
        folder_(folder),
        may_pause_(may_pause),
        familiarity_(eval::Familiarity::fit(task_)),
        estimator_(make_estimator(task_, settings, folder, std::bind_front(&Fit::after_epoch, this))),
        loop_(dynamic_cast<const train::Loop*>(estimator_.get())),
        keeper_(keep(folder, settings, job, [this](checkpoint::Archive& archive) { estimator_->persist(archive); })) {}
  Fit(const Fit&) = delete;
  Fit& operator=(const Fit&) = delete;

  Interim run(Record& record) {
    if (loop_ != nullptr && may_pause_) interim_ = interim_of(loop_->history(), settings_, job_);
    try {
      if (!interim_) record.measure([&] { estimator_->fit(pause()); });
    } catch (const Paused&) {
      keeper_.save_now();
    }
    return interim_;
  }

  /// As `predict` would answer, unless the settings ask for the bare model's answers.
  metrics::Probabilities predict(std::span<const corpus::Row> stories) const {
    metrics::Probabilities probabilities = estimator_->predict(stories);
    if (settings_.model.thin_stories) familiarity_.shrink(task_.corpus, stories, probabilities);
    return probabilities;
  }

  void save(Record& record) {
    if (settings_.outputs.model) save_model(*estimator_, familiarity_, task_, settings_, folder_);
    if (loop_ == nullptr) return;
    record.history = &loop_->history();
    if (const auto* embedding = loop_->model().embedding())
      export_embedding(*embedding, settings_, job_, folder_, record);
  }

  models::Tuned tuned() const { return estimator_->tuned(); }
  checkpoint::Pause pause() {
    return [this] { keeper_.pause(); };
  }

 private:
  void after_epoch(const train::History& history) {
    log_epoch(history, settings_, folder_);
    if (may_pause_) interim_ = interim_of(history, settings_, job_);
    if (interim_) throw Paused();
  }

  models::Task task_;
  const Settings& settings_;
  const Job& job_;
  const Folder& folder_;
  bool may_pause_;
  Interim interim_;
  eval::Familiarity familiarity_;
  std::unique_ptr<models::Estimator> estimator_;
  const train::Loop* loop_;
  checkpoint::Keeper keeper_;
};

Interim train_on(const split::Split& split, const Settings& settings, const Job& job, const Folder& folder,
                 Record record) {
  base::note("split: {} training, {} validation, {} test and {} unlabelled stories", split.rows(Part::kTrain).size(),
             split.rows(Part::kValidation).size(), split.rows(Part::kTest).size(), split.rows(Part::kNone).size());
  if (settings.outputs.split) folder.write("split.csv", [&] { return split_csv(split); });
  const models::Task task = task_of(split, settings, job);
  provide_baselines(split, task);
  Fit fit(task, settings, job, folder, true);
  if (const Interim interim = fit.run(record)) return interim;

  FoldResult result{fit.predict(Predictions::wanted(split)), fit.tuned()};
  const auto predictions = Predictions::of(split, result.probabilities);
  folder.write("predictions.csv", [&] { return predictions.csv(); });
  if (settings.split.fold)
    checkpoint::save(folder / "probabilities", job.resources.group, std::bind_front(&FoldResult::persist, &result));
  fit.save(record);
  record.predictions = &predictions;
  record.protocol = describe_protocol(settings, {&split, 1});
  record.baselines = baselines_on(split, settings, job, fit.pause());
  conclude(record, settings, job.corpus, folder);
  return std::nullopt;
}

Interim train_folds(const std::vector<split::Split>& splits, const Settings& settings, const Job& job,
                    const Folder& folder, Record record) {
  std::map<std::string, std::vector<Predictions>> baselines;
  std::vector<models::Tuned> tuned;
  if (settings.outputs.split) folder.write("split.csv", [&] { return split_csv(splits); });
  train::Epoch mean;
  const auto add_to_mean = [&, folds = static_cast<double>(splits.size())](double loss, double accuracy, double f1) {
    mean.validation_loss += loss / folds;
    mean.validation_accuracy += accuracy / folds;
    mean.validation_macro_f1 += f1 / folds;
  };
  for (const split::Split& split : splits) {
    Settings own = settings;
    own.split.fold = &split - splits.data();
    own.outputs.report = false;
    own.out = folder / "folds" / std::to_string(*own.split.fold);
    base::note("fold {} of 0 to {}", *own.split.fold, splits.size() - 1);
    Interim interim;
    job.in_folder(own, [&](const Folder& inner, const Record& begun) {
      interim = train_on(split, own, job, inner, {begun.inputs, begun.resources});
    });
    if (interim) {
      add_to_mean(interim->validation_loss, interim->validation_accuracy, interim->validation_macro_f1);
      continue;
    }
    FoldResult result;
    checkpoint::load(base::Path(own.out) / "probabilities", std::bind_front(&FoldResult::persist, &result));
    record.folds.push_back(Predictions::of(split, result.probabilities));
    tuned.push_back(result.tuned);
    const metrics::Scores scores = record.folds.back().score(Part::kValidation);
    add_to_mean(scores.loss, scores.accuracy, scores.macro_f1);
    for (auto& [name, predictions] : baselines_on(split, own, job)) baselines[name].push_back(std::move(predictions));
  }
  if (record.folds.size() < splits.size()) return mean;
  const auto pooled = Predictions::pool(record.folds);
  folder.write("predictions.csv", [&] { return pooled.without(Part::kValidation).csv(); });
  record.predictions = &pooled;
  for (const auto& [name, folds] : baselines) record.baselines[name] = Predictions::pool(folds);
  record.protocol = describe_protocol(settings, splits);

  std::optional<Fit> final_fit;
  if (settings.outputs.final_fit) {
    models::Task task = task_of(splits[0].all_for_training(), settings, job);
    record.tuned = task.tuned = medians(tuned);
    base::note("final fit, on all {} labelled stories", task.split.rows(Part::kTrain).size());
    final_fit.emplace(std::move(task), settings, job, folder, false).run(record);
    final_fit->save(record);
  }
  conclude(record, settings, job.corpus, folder);
  return std::nullopt;
}

Interim train_all(const Settings& settings, const Job& job) {
  Interim interim;
  job.in_folder(settings, [&](const Folder& folder, const Record& record) {
    const auto splits = make_splits(job.corpus, settings);
    interim = splits.size() == 1 ? train_on(splits[0], settings, job, folder, record)
                                 : train_folds(splits, settings, job, folder, record);
  });
  return interim;
}

/// An embedding has no score, so it leaves stories out only if it is given a split.
std::vector<Part> parts_for_embedding(const corpus::Corpus& corpus, const Settings& settings) {
  const split::Settings& split = settings.split;
  if (split.effective_folds() != 0 && !split.fold) {
    if (split.folds) throw InputError("embed takes one fold; set split.fold");
    return std::vector(corpus.counts().stories, Part::kTrain);
  }
  try {
    return make_splits(corpus, settings)[0].parts;
  } catch (const split::TooLittleData& reason) {
    base::note("{}. Embedding every story", reason.what());
    return std::vector(corpus.counts().stories, Part::kTrain);
  }
}

}  // namespace

std::string train(const Settings& given, const dist::Group& group) {
  const Settings settings = continuing_older_run(given);
  checkpoint::catch_stop_signals();
  const Job job("train", settings, group);
  train_all(settings, job);
  return job.summary(settings);
}

std::optional<train::Epoch> train_trial(const Settings& settings, const Trial& trial, const dist::Group& group) {
  return train_all(settings, Job(trial, settings, group));
}

std::string embed(const Settings& given, const dist::Group& group) {
  Settings settings = continuing_older_run(given);
  // Whoever names a kind of split means its one hold-out.
  if (settings.document.contains("split.kind") && !is_saved_config(settings.document) && !settings.split.folds &&
      !settings.split.fold && settings.split.effective_folds() != 0)
    settings.split.test = settings.split.test_share();
  checkpoint::catch_stop_signals();
  const Job job("embed", settings, group);
  const embed::Settings& own = settings.model.embed;
  job.in_folder(settings, [&](const Folder& folder, Record record) {
    const graph::Graph graph = graph::build(job.corpus, parts_for_embedding(job.corpus, settings), settings.model.graph,
                                            graph::extras_for(own.metapaths));
    job.resources.require_memory(
        [&](int ranks) { return embed::MetaPath2Vec::bytes_needed(graph, own.dimensions, 0, ranks); });
    embed::MetaPath2Vec embedding(graph, own, own.epochs, settings.seed, job.resources);
    checkpoint::Keeper keeper =
        keep(folder, settings, job, [&](checkpoint::Archive& archive) { embedding.persist(archive); });
    record.measure([&] { embedding.train_until(own.epochs, [&] { keeper.pause(); }); });
    export_embedding(embedding, settings, job, folder, record);
    folder.finish(record.json());
  });
  return job.summary(settings);
}

}  // namespace hearsay::run
