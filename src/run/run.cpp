#include "run/run.h"

#include <ranges>

#include "base/process_hooks.h"
#include "base/progress.h"
#include "eval/baselines.h"
#include "run/data.h"
#include "run/fit.h"
#include "run/folder/outputs.h"
#include "run/stages.h"
#include "run/upgrade.h"

namespace hearsay::run {
namespace {

using corpus::Part;
using eval::Predictions;

/// What a fold keeps, so that a later job can pool the folds and make the final fit.
struct FoldResult {
  checkpoint::StateDict state_dict() const {
    checkpoint::StateDict state = eval::probabilities_state(probabilities);
    state.set("tuned/names", tuned | std::views::keys | std::ranges::to<std::vector>());
    state.set("tuned/values", tuned | std::views::values | std::ranges::to<std::vector>());
    return state;
  }

  static FoldResult from_state_dict(const checkpoint::StateDict& state) {
    FoldResult fold{eval::load_probabilities(state)};
    if (!state.contains("tuned/values")) return fold;
    const auto values = state.get<checkpoint::StateDict::Reals>("tuned/values");
    for (const std::string& name : state.get<checkpoint::StateDict::Texts>("tuned/names"))
      fold.tuned.emplace(name, values.at(fold.tuned.size()));
    return fold;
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

/// Fits the baselines, or loads their predictions. A fold saves them, for the job that later pools the folds.
std::map<std::string, Predictions> baselines_on(
    const split::Split& split, const Settings& settings, const Job& job,
    const checkpoint::Hook& maybe_checkpoint = [] {}) {
  const base::Path kept = base::Path(settings.out) / "baselines";
  eval::Baselines baselines;

  if (!job.resources.group.any(!checkpoint::is_complete(kept))) {
    baselines.load_state_dict(checkpoint::StateDict::open(kept));
  } else {
    const models::Task task = task_of(split, settings, job);
    const auto fit = [&] { baselines = eval::Baselines::fit(task, Predictions::wanted(split)); };
    task.shared.obtain(checkpoint::Stage::kBaselines, fit, checkpoint::Stateful::of(baselines), maybe_checkpoint);
    if (settings.split.fold && job.trial == nullptr) baselines.state_dict().save(kept, job.resources.group);
  }
  std::map<std::string, Predictions> predictions;
  for (const auto& [name, answer] : baselines.answers) predictions[name] = Predictions::of(split, answer);
  return predictions;
}

/// In a sweep, fits the shared baselines before training. Trials that begin together also end together, so at the end
/// they would all wait for the one that fits them.
void provide_baselines(const split::Split& split, const models::Task& task) {
  eval::Baselines baselines;
  task.shared.provide(
      checkpoint::Stage::kBaselines, [&] { baselines = eval::Baselines::fit(task, Predictions::wanted(split)); },
      checkpoint::Stateful::of(baselines));
}

eval::Protocol protocol_of(std::span<const split::Split> splits, const Settings& settings) {
  const bool graph_saw_test_stories =
      settings.model.recipe->uses_graph() && settings.model.graph.scope == graph::Scope::kAll;
  return eval::protocol_of(splits, settings.split, graph_saw_test_stories);
}

/// Trains on one split, predicts its other stories, and scores them. It returns early if a sweep pauses it.
Interim train_split(const split::Split& split, const Settings& settings, const Job& job, const Folder& folder,
                    Recorder recorder) {
  base::note("split: {} training, {} validation, {} test and {} unlabelled stories", split.rows(Part::kTrain).size(),
             split.rows(Part::kValidation).size(), split.rows(Part::kTest).size(), split.rows(Part::kNone).size());
  if (settings.outputs.split) folder.write("split.csv", [&] { return split_csv(split); });
  const models::Task task = task_of(split, settings, job);
  provide_baselines(split, task);

  Fit fit(task, settings, job, folder, true);
  if (const Interim interim = fit.run(recorder)) return interim;

  FoldResult fold{fit.predict(Predictions::wanted(split)), fit.tuned()};
  eval::RunPredictions predictions{Predictions::of(split, fold.probabilities)};
  folder.write("predictions.csv", [&] { return predictions_csv(predictions.model); });
  if (settings.split.fold) fold.state_dict().save(folder / "probabilities", job.resources.group);
  fit.save(recorder);

  predictions.baselines = baselines_on(split, settings, job, fit.maybe_checkpoint());
  eval::RunResult result = recorder.result();
  result.protocol = protocol_of({&split, 1}, settings);
  finish_run(std::move(result), predictions, settings, job.corpus, folder);
  return std::nullopt;
}

/// What the folds of a cross-validation have given so far.
struct Folds {
  /// Trains the next of `count` folds in its own folder, unless it is finished, and adds what it gave.
  void train_next(const split::Split& split, size_t count, Settings settings, const Job& job) {
    settings.split.fold = begun++;
    settings.outputs.report = false;
    settings.out = base::Path(settings.out) / "folds" / std::to_string(*settings.split.fold);
    base::note("fold {} of 0 to {}", *settings.split.fold, count - 1);
    Interim paused;
    job.in_folder(settings, [&](const Folder& folder, const Recorder&) {
      // A new recorder starts the clock again, so that the fold's times are its own.
      paused = train_split(split, settings, job, folder, {job.inputs, job.resources});
    });
    const train::Epoch scores = paused ? *paused : add_finished(split, settings, job);
    mean.validation_loss += scores.validation_loss / static_cast<double>(count);
    mean.validation_accuracy += scores.validation_accuracy / static_cast<double>(count);
    mean.validation_macro_f1 += scores.validation_macro_f1 / static_cast<double>(count);
  }

  /// Returns the fold's validation scores.
  train::Epoch add_finished(const split::Split& split, const Settings& settings, const Job& job) {
    const auto fold =
        FoldResult::from_state_dict(checkpoint::StateDict::open(base::Path(settings.out) / "probabilities"));
    tuned.push_back(fold.tuned);
    for (auto& [name, own] : baselines_on(split, settings, job)) baselines[name].push_back(std::move(own));
    const auto scores = finished.emplace_back(Predictions::of(split, fold.probabilities)).score(Part::kValidation);
    return {
        .validation_loss = scores.loss, .validation_accuracy = scores.accuracy, .validation_macro_f1 = scores.macro_f1};
  }

  int64_t begun = 0;
  std::vector<Predictions> finished;
  std::map<std::string, std::vector<Predictions>> baselines;
  std::vector<models::Tuned> tuned;
  /// Of the validation scores, which a sweep compares if any fold has paused.
  train::Epoch mean;
};

/// Trains each fold, pools their predictions, and makes a final fit on all labelled stories.
Interim cross_validate(const std::vector<split::Split>& splits, const Settings& settings, const Job& job,
                       const Folder& folder, Recorder recorder) {
  if (settings.outputs.split) folder.write("split.csv", [&] { return split_csv(splits); });
  Folds folds;
  for (const split::Split& split : splits) folds.train_next(split, splits.size(), settings, job);
  if (folds.finished.size() < splits.size()) return folds.mean;

  eval::RunPredictions predictions{Predictions::pool(folds.finished), std::move(folds.finished)};
  for (const auto& [name, own] : folds.baselines) predictions.baselines[name] = Predictions::pool(own);
  folder.write("predictions.csv", [&] { return predictions_csv(predictions.model.without(Part::kValidation)); });

  std::optional<Fit> final_fit;
  if (settings.outputs.final_fit) {
    models::Task task = task_of(splits[0].all_for_training(), settings, job);
    task.tuned = medians(folds.tuned);
    base::note("final fit, on all {} labelled stories", task.split.rows(Part::kTrain).size());
    final_fit.emplace(std::move(task), settings, job, folder, false).run(recorder);
    final_fit->save(recorder);
  }

  eval::RunResult result = recorder.result();
  result.protocol = protocol_of(splits, settings);
  if (final_fit) result.final_fit = medians(folds.tuned);
  // The final fit has no validation stories, so none of its epochs is the best.
  result.best_epoch.reset();
  finish_run(std::move(result), predictions, settings, job.corpus, folder);
  return std::nullopt;
}

Interim train_all(const Settings& settings, const Job& job) {
  Interim interim;
  job.in_folder(settings, [&](const Folder& folder, const Recorder& recorder) {
    const auto splits = make_splits(job.corpus, settings);
    interim = splits.size() == 1 ? train_split(splits[0], settings, job, folder, recorder)
                                 : cross_validate(splits, settings, job, folder, recorder);
  });
  return interim;
}

}  // namespace

eval::RunResult train(const Settings& given, const dist::Group& group) {
  const Settings settings = continuing_older_run(given);
  base::process_hooks.before_resumable_work();
  const Job job("train", settings, group);
  train_all(settings, job);
  return job.result(settings);
}

std::optional<train::Epoch> train_trial(const Settings& settings, const Trial& trial, const dist::Group& group) {
  return train_all(settings, Job(trial, settings, group));
}

}  // namespace hearsay::run
