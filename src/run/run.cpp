#include "run/run.h"

#include <ranges>

#include "base/progress.h"
#include "checkpoint/signals.h"
#include "eval/baselines.h"
#include "run/data.h"
#include "run/fit.h"
#include "run/outputs.h"
#include "run/protocol.h"
#include "run/stages.h"
#include "run/upgrade.h"

namespace hearsay::run {
namespace {

using corpus::Part;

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
    const split::Split& split, const Settings& settings, const Job& job, const checkpoint::Hook& maybe_checkpoint = [] {}) {
  const base::Path kept = base::Path(settings.out) / "baselines";
  eval::Baselines baselines;
  const auto persist = [&](checkpoint::Archive& archive) { baselines.persist(archive); };
  if (job.resources.group.max(checkpoint::is_complete(kept) ? 0 : 1) == 0) {
    checkpoint::load(kept, persist);
  } else {
    const models::Task task = task_of(split, settings, job);
    const auto fit = [&] { baselines = eval::Baselines::fit(task, Predictions::wanted(split)); };
    task.shared.obtain(checkpoint::Stage::kBaselines, fit, persist, maybe_checkpoint);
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
  record.baselines = baselines_on(split, settings, job, fit.maybe_checkpoint());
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

}  // namespace hearsay::run
