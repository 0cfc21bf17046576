#include "run/run.h"

#include "base/error.h"
#include "base/progress.h"
#include "checkpoint/signals.h"
#include "embed/export.h"
#include "run/data.h"
#include "run/record.h"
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

  /// Calls `work(folder, record)` unless the run is finished.
  template <class Work>
  void in_folder(const Settings& settings, Work work) const {
    Folder folder(settings, inputs, resources.group);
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
};

/// Resumes from the folder's last checkpoint, if it has one.
checkpoint::Keeper keep(const Folder& folder, const Settings& settings, const Job& job, checkpoint::Persist persist) {
  checkpoint::Keeper keeper(folder / "checkpoints", settings.checkpoint, job.resources.group, std::move(persist),
                            [&folder] { folder.verify_claim(); });
  keeper.resume();
  return keeper;
}

void export_embedding(const embed::MetaPath2Vec& embedding, const Job& job, const Folder& folder, Record& record) {
  folder.verify_claim();
  embed::export_vectors(folder / "embeddings.h5", embedding.vectors(), embedding.effort().walk_steps, embedding.graph(),
                        job.corpus);
  record.embedding = &embedding.effort();
}

void log_epoch(const train::History& history, const Folder& folder) {
  const train::Epoch& last = history.epochs().back();
  base::note("epoch {}: loss {:.4f}{} ({:.1f} s)", history.size(), last.loss,
             std::isnan(last.validation_loss) ? ""
                                              : fmt::format(", validation accuracy {:.3f}, macro-F1 {:.3f}",
                                                            last.validation_accuracy, last.validation_macro_f1),
             last.seconds);
  folder.write("log.jsonl", [&] { return log_lines(history); });
}

/// A fold keeps its probabilities, so that a later job can pool them.
checkpoint::Persist stored(metrics::Probabilities& probabilities) {
  return [&probabilities](checkpoint::Archive& archive) {
    archive.number("classes", probabilities.classes);
    archive.reals("probabilities", probabilities.values);
  };
}

void train_on(const split::Split& split, const Settings& settings, const Job& job, const Folder& folder,
              Record record) {
  const dist::Group& group = job.resources.group;
  base::note("split: {} training, {} validation, {} test and {} unlabelled stories", split.rows(Part::kTrain).size(),
             split.rows(Part::kValidation).size(), split.rows(Part::kTest).size(), split.rows(Part::kNone).size());
  folder.write("split.csv", [&] { return split_csv(split); });
  const models::Task task{job.corpus, split.blinded(), settings.seed, settings.train.epochs, job.resources};
  train::Loop loop(settings.model.recipe->prepare(task, settings.model), task, settings.train, folder / "prepared",
                   [&](const train::History& history) { log_epoch(history, folder); });
  checkpoint::Keeper keeper = keep(folder, settings, job, [&](checkpoint::Archive& archive) { loop.persist(archive); });

  record.measure([&] { loop.fit([&] { keeper.pause(); }); });

  metrics::Probabilities probabilities = loop.predict(Predictions::wanted(split));
  const auto predictions = Predictions::of(split, probabilities);
  folder.write("predictions.csv", [&] { return predictions.csv(); });
  if (settings.split.fold) checkpoint::save(folder / "probabilities", group, stored(probabilities));
  checkpoint::save(folder / "model", group, [&](checkpoint::Archive& archive) { loop.save(archive); });
  folder.write("model/config.yaml", [&] { return base::to_yaml(settings.resolved()); });
  if (const auto* embedding = loop.model().embedding()) export_embedding(*embedding, job, folder, record);
  record.history = &loop.history();
  record.predictions = &predictions;
  folder.finish(record.json());
}

void train_folds(const std::vector<split::Split>& splits, const Settings& settings, const Job& job,
                 const Folder& folder, Record record) {
  for (const split::Split& split : splits) {
    Settings own = settings;
    own.split.fold = record.folds.size();
    own.out = folder / "folds" / fmt::to_string(*own.split.fold);
    base::note("fold {} of 0 to {}", *own.split.fold, splits.size() - 1);
    job.in_folder(own, [&](const Folder& inner, const Record& begun) {
      train_on(split, own, job, inner, {begun.inputs, begun.resources});
    });
    metrics::Probabilities probabilities;
    checkpoint::load(base::Path(own.out) / "probabilities", stored(probabilities));
    record.folds.push_back(Predictions::of(split, probabilities));
  }
  const auto pooled = Predictions::pool(record.folds);
  folder.write("predictions.csv", [&] { return pooled.without(Part::kValidation).csv(); });
  record.predictions = &pooled;
  folder.finish(record.json());
}

/// An embedding needs no labels, unless held-out stories must be kept out of it.
std::vector<Part> parts_for_embedding(const corpus::Corpus& corpus, const Settings& settings) {
  if (settings.split.folds != 0 && !settings.split.fold) throw InputError("embed takes one fold; set split.fold");
  try {
    return make_splits(corpus, settings)[0].parts;
  } catch (const split::TooLittleData& reason) {
    base::note("{}. Embedding every story", reason.what());
    return std::vector(corpus.counts().stories, Part::kTrain);
  }
}

}  // namespace

std::string train(const Settings& settings, const dist::Group& group) {
  checkpoint::catch_stop_signals();
  const Job job("train", settings, group);
  job.in_folder(settings, [&](const Folder& folder, const Record& record) {
    const auto splits = make_splits(job.corpus, settings);
    splits.size() == 1 ? train_on(splits[0], settings, job, folder, record)
                       : train_folds(splits, settings, job, folder, record);
  });
  return job.summary(settings);
}

std::string embed(const Settings& settings, const dist::Group& group) {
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
    export_embedding(embedding, job, folder, record);
    folder.finish(record.json());
  });
  return job.summary(settings);
}

}  // namespace hearsay::run
