#pragma once

#include <optional>

#include "models/somps/encoder.h"
#include "models/somps/interaction.h"

namespace hearsay::models::somps {

/// SOMPS-Net: social interaction graphs of shares and of reposts, publisher and news statistics, and a head on them.
class Somps final : public Model {
 public:
  Somps(const Task& task, Config config, const TextSettings& text);
  /// Reads what a finished run saved.
  Somps(const Task& task, Config config, checkpoint::Archive& archive);

  Record encode(corpus::Row story, const corpus::Thread& thread) const override;
  Batch batch(std::span<const Example> examples) const override { return encoder_.batch(examples); }
  bool pad(Batch& batch, PaddedShape& room) const override;
  at::Tensor forward(const Batch& batch, std::span<const at::Tensor> rows) const override;

  const Parameters& parameters() const override { return parameters_; }
  std::vector<TableUse> tables() const override;

  void persist(checkpoint::Archive& archive) override;
  void save_preparation(checkpoint::Archive& archive) const override;

 private:
  void add_layers(int64_t classes);

  Config config_;
  corpus::People people_;
  Preparation prepared_;
  Encoder encoder_{config_, prepared_, people_};
  std::vector<corpus::Part> parts_;
  Parameters parameters_;
  /// By branch, or none.
  std::vector<Interaction> interactions_;
  std::optional<Linear> statistics_;
  std::optional<Linear> out_;
};

}  // namespace hearsay::models::somps
