#include "base/process_hooks.h"
#include "run/job.h"
#include "run/upgrade.h"

namespace hearsay::run {
namespace {

using corpus::Part;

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

eval::RunResult embed(const Settings& given, const dist::Group& group) {
  Settings settings = continuing_older_run(given);
  // Whoever names a kind of split means its one hold-out.
  if (settings.document.contains("split.kind") && !is_saved_config(settings.document) && !settings.split.folds &&
      !settings.split.fold && settings.split.effective_folds() != 0)
    settings.split.test = settings.split.test_share();
  base::process_hooks.before_resumable_work();
  const Job job("embed", settings, group);
  const embed::Settings& own = settings.model.embed;
  job.in_folder(settings, [&](const Folder& folder, Recorder recorder) {
    const auto graph = std::make_shared<const graph::Graph>(
        embed::graph_for(own, job.corpus, parts_for_embedding(job.corpus, settings), settings.model.graph, group));
    job.resources.require_memory(
        [&](int ranks) { return embed::Embedding::bytes_needed(*graph, own.dimensions, 0, ranks); });
    embed::MetaPath2Vec trainer(std::make_shared<embed::Embedding>(graph, own, settings.seed, job.resources),
                                own.walk_epochs(), /*needs_users=*/own.exported == embed::Export::kAll);
    const auto state_dict = [&] {
      checkpoint::StateDict state;
      state.add(trainer.state_dict(), embed::kMainPrefix);
      return state;
    };
    const auto load = [&](const checkpoint::StateDict& state) {
      trainer.load_state_dict(state.under(embed::kMainPrefix));
    };
    checkpoint::CheckpointManager checkpoints = resume(folder, settings, job, {state_dict, load});
    recorder.measure([&] { trainer.train_until(own.walk_epochs(), [&] { checkpoints.maybe_checkpoint(); }); });
    export_embedding(trainer, settings, job, folder, recorder);
    folder.finish(recorder.result());
  });
  return job.result(settings);
}

}  // namespace hearsay::run
