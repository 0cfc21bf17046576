#include "models/somps/somps.h"

#include <ATen/ops/cat.h>

#include "models/layers/bags.h"
#include "models/layers/dropout.h"

namespace hearsay::models::somps {

Somps::Somps(const Task& task, Config config, const TextSettings& text)
    : config_(std::move(config)),
      people_(task.corpus),
      prepared_(Preparation::fit(task, config_, text, people_)),
      parts_(task.split.parts),
      parameters_(task.seed, task.resources.device) {
  add_layers(task.split.learnable);
}

Somps::Somps(const Task& task, Config config, checkpoint::Archive& archive)
    : config_(std::move(config)),
      people_(task.corpus),
      prepared_(Preparation::load(task, config_, archive)),
      parameters_(task.seed, task.resources.device) {
  add_layers(task.split.learnable);
  persist(archive);
}

void Somps::add_layers(int64_t classes) {
  int64_t width = 0;
  if (config_.has_graphs()) {
    for (const Branch branch : kBranches) {
      interactions_.emplace_back(parameters_, branch == kShares ? "shares" : "reposts", config_,
                                 prepared_.words->vectors.width(), encoder_.fields().activity[branch].columns);
      width += config_.branch_width;
    }
  }
  if (config_.has_statistics()) {
    statistics_.emplace(parameters_, "statistics", encoder_.fields().statistics.columns, config_.statistics_width);
    width += config_.statistics_width;
  }
  out_.emplace(parameters_, "out", width, classes);
  parameters_.seal();
}

Record Somps::encode(corpus::Row story, const corpus::Thread& thread) const {
  return encoder_.encode(thread, story != corpus::kNoRow && parts_[story] == corpus::Part::kTrain);
}

bool Somps::pad(Batch& batch, PaddedShape& room) const {
  if (!prepared_.frozen) return false;
  auto& in = batch.inputs;
  room.stories = std::max(room.stories, in[kKeys].size(0));
  in = {extended(in[kKeys], room.stories, int64_t{0}), extended(in[kFields], room.stories, 0.0F),
        extended(in[kTaken], room.stories, int64_t{0})};
  return true;
}

at::Tensor Somps::forward(const Batch& batch, std::span<const at::Tensor> rows) const {
  const Encoder::Fields& places = encoder_.fields();
  const at::Tensor& fields = batch.inputs[kFields];
  std::vector<at::Tensor> parts;
  if (config_.has_graphs()) {
    const auto texts = prepared_.frozen ? std::vector{places.text[kShares].of(fields), places.text[kReposts].of(fields)}
                                        : Bags::sum(rows[0], std::span(batch.inputs).subspan(kBags))
                                              .view({2, fields.size(0), config_.max_tokens, -1})
                                              .unbind();
    for (const Branch branch : kBranches) {
      parts.push_back(interactions_[branch](texts[branch], places.links[branch].of(fields),
                                            places.activity[branch].of(fields),
                                            batch.inputs[kTaken].select(1, branch)));
    }
  }
  if (statistics_) parts.push_back((*statistics_)(places.statistics.of(fields).squeeze(1)).relu());
  return (*out_)(Dropout{batch.inputs[kKeys], batch.training ? config_.dropout : 0}(at::cat(parts, 1), 0));
}

std::vector<TableUse> Somps::tables() const {
  if (prepared_.frozen) return {};
  return {{"words", prepared_.words->vectors, TableUse::Kind::kTrained}};
}

void Somps::persist(checkpoint::Archive& archive) {
  parameters_.persist(archive);
  for (const TableUse& use : tables()) use.table.persist(archive, use.name);
}

void Somps::save_preparation(checkpoint::Archive& archive) const { Preparation(prepared_).persist(archive, config_); }

}  // namespace hearsay::models::somps
