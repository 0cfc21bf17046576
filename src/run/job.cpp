#include "run/job.h"

#include "embed/export.h"

namespace hearsay::run {

checkpoint::CheckpointManager keep(const Folder& folder, const Settings& settings, const Job& job,
                                   checkpoint::Persist persist) {
  checkpoint::CheckpointManager keeper(folder / "checkpoints", settings.checkpoint, job.resources.group,
                                       std::move(persist), [&folder] { folder.verify_claim(); });
  keeper.resume();
  return keeper;
}

void export_embedding(const embed::MetaPath2Vec& embedding, const Settings& settings, const Job& job,
                      const Folder& folder, Recorder& record) {
  record.embedding = &embedding.effort();
  if (!settings.outputs.embeddings) return;
  folder.verify_claim();
  embed::export_vectors(folder / "embeddings.h5", embedding.vectors(), embedding.effort().walk_steps, embedding.graph(),
                        job.corpus);
}

}  // namespace hearsay::run
