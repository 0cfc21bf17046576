#pragma once

#include <memory>
#include <optional>

#include "models/mglan/global_encoder.h"
#include "models/mglan/local_encoder.h"
#include "models/mglan/padding.h"
#include "models/settings.h"
#include "models/words.h"

namespace hearsay::models::mglan {

/// GLAN and MGLAN: a local encoder of text, a global encoder of spreaders, and a head on both.
class Mglan : public Model {
 public:
  Mglan(const Task& task, Shape shape, const Settings& shared);

  Record encode(corpus::Row story, const corpus::Thread& thread) const override;
  Batch batch(std::span<const Example> examples) const override;
  bool pad(Batch& batch, Room& room) const override {
    pad_batch(batch, room);
    return true;
  }
  at::Tensor forward(const Batch& batch, std::span<const at::Tensor> rows) const override;

  const Parameters& parameters() const override { return parameters_; }
  std::vector<TableUse> tables() const override;
  const embed::MetaPath2Vec* embedding() const override { return embedding_.get(); }

  void begin_epoch(int64_t epoch, const checkpoint::Pause& pause) override;
  void persist(checkpoint::Archive& archive) override;
  void save_preparation(checkpoint::Archive& archive) const override;

 private:
  embed::Table make_nodes(const Task& task);

  Shape shape_;
  embed::Settings embed_;
  corpus::Corpus corpus_;
  graph::Graph graph_;
  std::unique_ptr<embed::MetaPath2Vec> embedding_;
  embed::Table nodes_;
  Words words_;
  Parameters parameters_;
  LocalEncoder local_;
  GlobalEncoder global_;
  std::optional<Linear> hidden_;
  Linear out_;
};

}  // namespace hearsay::models::mglan
