#include "run/job.h"

#include "base/built_in.h"
#include "base/system.h"
#include "embed/metapath2vec.h"

namespace hearsay::run {

void Recorder::measure(const std::function<void()>& fit) {
  prepare_seconds = clock.seconds();
  const dist::Traffic before = resources.group.traffic();
  fit();
  fit_seconds = clock.seconds() - prepare_seconds;
  const dist::Traffic& after = resources.group.traffic();
  traffic = {after.messages - before.messages, after.bytes - before.bytes,
             after.waiting_seconds - before.waiting_seconds, after.transfer_seconds - before.transfer_seconds};
}

eval::RunResult Recorder::result() const {
  const dist::Group& group = resources.group;
  const auto mean = [&](double value) { return group.sum({value})[0] / group.size(); };
  eval::RunResult result;
  result.timing = {.device = resources.device.str(),
                   .vector_target = base::vector_target(),
                   .ranks = group.size(),
                   .threads = resources.threads,
                   .total_seconds = clock.seconds(),
                   .prepare_seconds = prepare_seconds,
                   .fit_seconds = mean(fit_seconds),
                   .communication_seconds = mean(traffic.transfer_seconds),
                   .waiting_seconds = mean(traffic.waiting_seconds),
                   .messages = mean(traffic.messages),
                   .message_bytes = mean(traffic.bytes),
                   .peak_memory_bytes = group.max(base::peak_memory())};
  if (embedding != nullptr) {
    result.timing.embed_seconds = embedding->seconds;
    result.timing.walk_steps = embedding->walk_steps;
  }
  if (history != nullptr) {
    for (const train::Epoch& epoch : history->epochs()) result.timing.epoch_seconds.push_back(epoch.seconds);
    result.best_epoch = history->best() + 1;
  }
  result.version = base::version();
  result.commit = base::commit();
  result.software = dist::Software::of_this_process();
  result.corpus_checksum = inputs.at("corpus");
  return result;
}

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
