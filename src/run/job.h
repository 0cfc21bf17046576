#pragma once

#include "base/progress.h"
#include "dist/resources.h"
#include "embed/metapath2vec.h"
#include "eval/result.h"
#include "run/data.h"
#include "run/folder/folder.h"
#include "run/run.h"
#include "train/history.h"

namespace hearsay::run {

/// Notes what a run uses while it is under way.
struct Recorder {
  /// Runs the embedding or the training, and notes its time and its traffic between ranks.
  void measure(const std::function<void()>& fit);
  /// Collective. The run's result so far, which lacks only the scores.
  eval::RunResult result() const;

  const Inputs& inputs;
  const dist::Resources& resources;
  /// Started when this job began the run.
  base::Stopwatch clock;
  double prepare_seconds = 0;
  double fit_seconds = 0;
  dist::Traffic traffic;
  // These are null if the run has no embedding, or no epochs.
  const embed::Effort* embedding = nullptr;
  const train::History* history = nullptr;
};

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
        trial(&of_sweep) {
    resources.memory_budget = of_sweep.memory_budget;
  }

  /// Calls `work(folder, recorder)` unless the run is finished.
  template <class Work>
  void in_folder(const Settings& settings, Work work) const {
    Folder folder = trial != nullptr ? Folder(settings, inputs, resources.group, trial->claim)
                                     : Folder(settings, inputs, resources.group);
    if (folder.is_finished()) return base::note("{}: this run is already finished", settings.out);
    folder.attempt([&] { work(folder, Recorder{inputs, resources, clock}); });
  }

  eval::RunResult result(const Settings& settings) const {
    return resources.group.rank() == 0 ? eval::RunResult::read(base::Path(settings.out) / "metrics.json")
                                       : eval::RunResult();
  }

  base::Stopwatch clock;
  corpus::Corpus corpus;
  Inputs inputs;
  dist::Resources resources;
  /// Null for a run on its own.
  const Trial* trial = nullptr;
};

/// Resumes from the folder's last checkpoint, if it has one.
checkpoint::CheckpointManager resume(const Folder& folder, const Settings& settings, const Job& job,
                                     checkpoint::Stateful state);

/// Notes the embedding's effort in the recorder, and writes embeddings.h5 if the settings keep it.
void export_embedding(const embed::MetaPath2Vec& embedding, const Settings& settings, const Job& job,
                      const Folder& folder, Recorder& recorder);

}  // namespace hearsay::run
