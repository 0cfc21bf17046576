#pragma once

#include <memory>
#include <optional>

#include "models/mglan/global_encoder.h"
#include "models/mglan/local_encoder.h"
#include "models/mglan/metapaths.h"
#include "models/mglan/padding.h"
#include "models/settings.h"
#include "models/words.h"

namespace hearsay::models::mglan {

/// GLAN and MGLAN: a local encoder of text, a global encoder of spreaders, and a head on both.
class Mglan : public Model {
 public:
  Mglan(const Task& task, Config config, const Settings& shared);
  /// Loads a saved model, to admit the threads of the task's corpus.
  Mglan(const Task& task, const Config& config, const Settings& shared, checkpoint::Archive& archive);

  Record encode(corpus::Row story, const corpus::Thread& thread) const override;
  Record encode_thin(corpus::Row story, const corpus::Thread& thin) const override;
  std::vector<Record> admit(std::span<const corpus::Thread> threads, int workers) override;
  Batch batch(std::span<const Example> examples) const override;
  bool pad(Batch& batch, PaddedShape& room) const override {
    if (metapaths_.empty()) pad_batch(batch, room);
    return metapaths_.empty();
  }
  at::Tensor forward(const Batch& batch, std::span<const at::Tensor> rows) const override;

  const Parameters& parameters() const override { return parameters_; }
  std::vector<TableUse> tables() const override;
  const embed::MetaPath2Vec* embedding() const override { return embedding_.get(); }

  void begin_epoch(int64_t epoch, const checkpoint::Hook& maybe_checkpoint) override;
  void persist(checkpoint::Archive& archive) override;
  void save_preparation(checkpoint::Archive& archive) const override;

 private:
  /// Without `saved`, it is fitted to the task.
  Mglan(const Task& task, Config config, const Settings& shared, checkpoint::Archive* saved);

  embed::Table make_nodes(const Task& task, bool trains);

  Config config_;
  embed::Settings embed_;
  graph::Settings spread_;
  checkpoint::Shared shared_;
  corpus::Corpus corpus_;
  graph::Graph graph_;
  std::unique_ptr<embed::MetaPath2Vec> embedding_;
  embed::Table nodes_;
  /// Stands for the nodes of the threads that were last admitted.
  std::optional<embed::Table> admitted_;
  Words words_;
  Parameters parameters_;
  LocalEncoder local_;
  GlobalEncoder global_;
  std::optional<Linear> hidden_;
  Linear out_;
  Metapaths metapaths_;
};

}  // namespace hearsay::models::mglan
