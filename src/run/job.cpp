#include "run/job.h"

#include "embed/export.h"

namespace hearsay::run {

checkpoint::CheckpointManager resume(const Folder& folder, const Settings& settings, const Job& job,
                                     checkpoint::Stateful state) {
  checkpoint::CheckpointManager checkpoints(folder / "checkpoints", settings.checkpoint, job.resources.group,
                                            std::move(state), [&folder] { folder.verify_claim(); });
  checkpoints.resume();
  return checkpoints;
}

void export_embedding(const embed::MetaPath2Vec& embedding, const Settings& settings, const Job& job,
                      const Folder& folder, Recorder& recorder) {
  recorder.embedding = &embedding.effort();
  if (!settings.outputs.embeddings) return;
  folder.verify_claim();
  embed::export_vectors(folder / "embeddings.h5", embedding, job.corpus);
}

}  // namespace hearsay::run
